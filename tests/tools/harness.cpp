// A suite is linked from its own folder and tests/support.
#include "app/harness.cpp"

#!/bin/sh
# Opens the demo scene, or draws it into a file when there is no display. The argument is the build folder.
vitrine=$1/vitrine
picture=$1/demo.png

if [ -n "$DISPLAY$WAYLAND_DISPLAY" ]; then
    echo "Drag to orbit, scroll to zoom, Space to pause, Esc to quit."
    "$vitrine" view models/demo.glb
    status=$?
    [ $status -eq 3 ] || exit $status
fi
"$vitrine" render models/demo.glb --size 1280x720 --ground on --background '#d9dce1' -o "$picture" &&
    echo "There is no display, so the picture is in $picture"

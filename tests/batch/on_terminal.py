"""Runs a command with a terminal of 70 columns as its standard error, and prints what it wrote there."""

import fcntl
import os
import struct
import subprocess
import sys
import termios

ours, theirs = os.openpty()
fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 70, 0, 0))
process = subprocess.Popen(sys.argv[1:], stderr=theirs, env={**os.environ, "TERM": "xterm"})
os.close(theirs)
try:
    while text := os.read(ours, 4096):
        sys.stdout.buffer.write(text)
except OSError:  # how Linux says that the other end has closed
    pass
sys.exit(process.wait())

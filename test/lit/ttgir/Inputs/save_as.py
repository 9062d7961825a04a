"""save_as.py STYLE FILE: prints FILE as an editor, a shell or a terminal might have saved it."""

import re
import sys
from pathlib import Path

STYLES = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "trailing-nuls": lambda text: text.encode() + b"\0\0\0",
    "coloured": lambda text: re.sub(r"(?m)^.+$", "\x1b[1;31m\\g<0>\x1b[0m\x1b[K", text).encode(),
    "progress-bar": lambda text: text.replace("// -----//", " 0%|\r50%|\r// -----//").encode(),
    "lone-cr": lambda text: text.replace("\n", "\r").encode(),
    "inner-nul": lambda text: text.replace("tt.return", "\0tt.return").encode(),
    "prefixed": lambda text: re.sub(r"(?m)^(?=.)", "[rank0]: ", text).encode(),
}

style, path = sys.argv[1:]
sys.stdout.buffer.write(STYLES[style](Path(path).read_text()))

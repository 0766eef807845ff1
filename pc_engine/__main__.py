"""`python -m pc_engine` is the command `pc-engine`."""

import sys

from .command.main import main

sys.exit(main())

import sys

from audit.verifier.cli import main

sys.exit(main())

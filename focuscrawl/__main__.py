import sys

from focuscrawl.cli.main import main

sys.exit(main())

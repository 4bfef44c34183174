"""Run the command line as ``python -m kronlink``."""

from kronlink.cli import main

if __name__ == "__main__":
    raise SystemExit(main())

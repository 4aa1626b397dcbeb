"""`python -m tagimp.app` is the `tagimp` command."""

from tagimp.app.cli import main

if __name__ == "__main__":
    main()

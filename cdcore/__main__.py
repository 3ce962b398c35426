"""``python -m cdcore`` is the ``cdcore`` command."""

from cdcore.cli import main

if __name__ == "__main__":
    main()

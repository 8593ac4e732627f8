"""`python -m pmastat`."""

from pmastat.cli.main import run

if __name__ == "__main__":
    run()

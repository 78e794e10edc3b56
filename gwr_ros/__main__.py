"""`python -m gwr_ros` is `gwr`."""

from gwr_ros.cli.main import main

if __name__ == "__main__":
    main(prog_name="gwr")

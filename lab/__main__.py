"""python -m lab up NAME LAYOUT | down NAME | logins NAME | clean"""

import argparse
from pathlib import Path

import yaml

from .fleet import Fleet
from .machine import CACHE, forbid_setuid


def up(name: str, layout: Path) -> None:
    Fleet(name).up(yaml.safe_load(layout.read_bytes()))


def down(name: str) -> None:
    Fleet(name).down()


def logins(name: str) -> None:
    fleet = Fleet(name)
    for group in yaml.safe_load(fleet.inventory.read_bytes())["all"]["children"].values():
        for host, found in group["hosts"].items():
            login = f"-i {fleet.key} -p {found['ansible_port']} {found['ansible_user']}@{found['ansible_host']}"
            print(f"{host}: ssh {found['ansible_ssh_common_args']} {login}")
    print(f"Their sudo passwords are in {fleet.inventory}. `make clean` removes the boards.")


def clean() -> None:
    for folder in CACHE.glob("fleets/*"):
        down(folder.name)
    forbid_setuid()
    print(f"The lab's hosts are gone. Its cached roots stay in {CACHE}.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lab")
    commands = parser.add_subparsers(required=True)
    for command in (up, down, logins, clean):
        own = commands.add_parser(command.__name__)
        own.set_defaults(command=command)
        for name, kind in command.__annotations__.items():
            if name != "return":
                own.add_argument(name, type=kind)
    arguments = vars(parser.parse_args())
    arguments.pop("command")(**arguments)


if __name__ == "__main__":
    main()

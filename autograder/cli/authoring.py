from typing import Any


def register(commands: Any) -> None:
    parser = commands.add_parser("audit")
    parser.add_argument("homeworks", nargs="*")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--question-seeds", type=int, default=200)
    parser.set_defaults(run=audit)


def audit(options: Any) -> int:
    from autograder.audit.homework import audit_homework
    from autograder.authoring.content import find_homework

    faults = 0
    for name in options.homeworks:
        for fault in audit_homework(find_homework(name), options.seeds, options.question_seeds):
            faults += 1
            print(fault)
    print(f"{faults} faults")
    return int(faults > 0)

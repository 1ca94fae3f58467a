"""Prints, for misuse.c, wrong calls of each function that the public header declares."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

DECLARATION = re.compile(r"^LNK_API ([\w ]+?) ?\*?(lnk_\w+)\(([^)]*)\);", re.MULTILINE)
HANDLE = re.compile(r"(?:const )?lnk_(\w+) \*\w+")

# The pointers that the header allows to be null: by parameter, or by function and parameter.
OPTIONAL = re.compile(
    r"payload|import_name|value|(lnk_session_set_\w+|lnk_loader_set_\w+) (handler|provider|executor)"
    r"|lnk_builder_add_section name|lnk_builder_define symbol"
)


def handle_of(parameter: str, handles: set[str]) -> str | None:
    match = HANDLE.fullmatch(parameter)
    return match[1] if match and match[1] in handles else None


def valid_value(parameter: str, handles: set[str]) -> str:
    if handle := handle_of(parameter, handles):
        return f"ours.{handle}"
    if re.fullmatch(r"const (char|void) \*\w+", parameter):
        return '"main"'
    if parameter == "const char *const *values":
        return "arguments"
    if re.search(r"_(handler|provider|executor|function) \*", parameter):
        return "(void *)never_called"
    return "fresh_result()" if "*" in parameter else "1"


def wrong_calls(result: str, name: str, parameters: list[str], handles: set[str]) -> Iterator[str]:
    values = [valid_value(parameter, handles) for parameter in parameters]
    handle_count = sum(handle_of(parameter, handles) is not None for parameter in parameters)
    for index, parameter in enumerate(parameters):
        word = re.split(r"[ *]", parameter)[-1]
        wrongs = ["NULL"] if "*" in parameter else []
        if handle_count > 1 and (handle := handle_of(parameter, handles)):
            wrongs.append(f"theirs.{handle}")
        for wrong in wrongs:
            call = f"{name}({', '.join([*values[:index], wrong, *values[index + 1 :]])})"
            is_optional = OPTIONAL.fullmatch(word) or OPTIONAL.fullmatch(f"{name} {word}")
            if result != "lnk_status":
                yield f"SURVIVES({call})"
            elif not is_optional:
                yield f"IS_REFUSED({call})"
    # Indices, flags and kinds far out of range. The size of the caller's own array cannot be checked.
    wild = [
        "-1" if value == "1" and not parameter.endswith((" size", " count")) else value
        for value, parameter in zip(values, parameters, strict=True)
    ]
    if wild != values:
        yield f"SURVIVES({name}({', '.join(wild)}))"


def main() -> None:
    header = Path(sys.argv[1]).read_text()
    handles = set(re.findall(r"typedef struct lnk_(\w+) lnk_", header))
    for result, name, parameters in DECLARATION.findall(header.replace("(void)", "")):
        for call in wrong_calls(result, name, re.split(r",\s*", parameters), handles):
            print(call)


if __name__ == "__main__":
    main()

"""Turns a tree into source and a launch, with only the declarations that are used."""
import re

from launches import KERNEL_NAME, Launch
from tree import Home, Kind, Node, Program

PART = re.compile(r"\$(\d+)")
# Ends the arguments of a call, where the kernel's names that the function uses are added.
HANDED_ON = re.compile(r"(, )?@(\w+)")


def without_parentheses(text: str) -> str:
    depth = 0
    for position, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if depth == 0:
            return text[1:-1] if 0 < position == len(text) - 1 else text
    return text


def text_of(node: Node) -> str:
    parts = [text_of(part) for part in node.parts]
    if node.kind is Kind.BLOCK:
        return "\n".join(parts)

    def fill(match: re.Match[str]) -> str:
        text = parts[int(match[1])]
        stands_alone = (node.form.endswith(("(", "[", " = ", ", "), 0, match.start())
                        and node.form.startswith((")", "]", ";", ","), match.end()))
        return without_parentheses(text) if stands_alone else text

    return PART.sub(fill, node.form)


def indented(text: str) -> str:
    lines, depth = [], 0
    for line in filter(None, text.split("\n")):
        depth -= line.startswith("}")
        lines.append("\t" * depth + line + "\n")
        depth += line.endswith("{")
    return "".join(lines)


def used_by(program: Program, name: str, through_calls: bool = True) -> list[str]:
    """The declarations that one needs, in their order."""
    found: set[str] = set()
    waiting = [name]
    while waiting:
        declaration = program.declarations[waiting.pop()]
        names = declaration.node.names() | Node(Kind.STATEMENT, declaration.header).names()
        for other in names & program.declarations.keys() - found:
            found.add(other)
            if through_calls or program.declarations[other].home is Home.BODY:
                waiting.append(other)
    return [other for other in program.declarations if other in found and other != name]


def handed_to(program: Program, function: str) -> list[str]:
    return [name for name in used_by(program, function) if program.declarations[name].home is Home.KERNEL]


def function_text(program: Program, name: str) -> str:
    declarations = program.declarations
    handed = handed_to(program, name)
    needed = set(used_by(program, name, through_calls=False))
    if name == KERNEL_NAME:
        needed.update(handed, *(used_by(program, other) for other in handed))
        handed = [other for other in handed if declarations[other].argument]
    homes = (Home.BODY, Home.KERNEL) if name == KERNEL_NAME else (Home.BODY,)
    prologue = [text_of(declaration.node) for other, declaration in declarations.items()
                if other in needed and declaration.home in homes]
    header = declarations[name].header
    if handed and not header.endswith("("):
        header += ", "
    handed_on = ", ".join(declarations[other].header for other in handed)
    # A function's own pointer may lead into the same buffer, which restrict would forbid.
    header += handed_on.replace("restrict ", "") if "*" in header else handed_on
    return "\n".join([header + ")", "{", *prologue, text_of(declarations[name].node), "}"])


def launch_of(program: Program) -> Launch:
    def hand_on(match: re.Match[str]) -> str:
        names = ", ".join(handed_to(program, match[2]))
        return (match[1] or "") + names if names else ""

    used = used_by(program, KERNEL_NAME)
    pieces = []
    for name in (*used, KERNEL_NAME):
        if program.declarations[name].home is Home.PROGRAM:
            pieces.append(text_of(program.declarations[name].node))
        elif program.declarations[name].home is Home.FUNCTION:
            pieces.append(function_text(program, name))
    source = indented(HANDED_ON.sub(hand_on, "\n".join(pieces)))
    if "float" in source or "double" in source or ".0f" in source:
        source = "#pragma OPENCL FP_CONTRACT OFF\n" + source
    arguments = (program.declarations[name].argument for name in used)
    return Launch(source, program.options, program.range, tuple(filter(None, arguments)))

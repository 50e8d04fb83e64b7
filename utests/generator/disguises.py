"""Statements that reach a region through a pointer whose origin is hard to follow."""
from dataclasses import replace

from datatypes import CHAR, UCHAR, ULONG
from expressions import slot
from memories import LOCAL_BYTES, declare_buffer, declare_local, layout
from pointers import can_stand_for, pointer_type, start_of, step_of, through, window
from scope import Draft, Region, Scope
from tree import Node, statement


def shelf(draft: Draft, type_: str, size: int) -> tuple[str, str]:
    """Room for an item's pointers: its declaration in the statement, and the form of slot $0."""
    name, range_ = draft.name("shelf"), draft.range
    local_slots = LOCAL_BYTES // 4 // ULONG.size
    has_local = bool(range_.group) and draft.has("groups") and range_.group_items * size <= local_slots
    space = draft.rng.choice(["private", "global", *["local"] * has_local])
    if space == "private":
        return f"{type_}{name}[{size}];\n", f"{name}[$0]"
    if space == "local":
        index, _, length = layout(draft, range_.group_items, size, local_slots)
        declare_local(draft, name, "", ULONG, length, statement(""))
    else:
        index, _, length = layout(draft, range_.items, size, max(range_.items * size, 1 << 20))
        declare_buffer(draft, name, "global", ULONG, length, "zero")
    return "", f"(({type_}{space} *){name})[{index.replace('OWNER', 'lid' if space == 'local' else 'id')}]"


def stored_pointer(scope: Scope) -> Node | None:
    """Writes pointers to memory, and reads one back. Addresses differ between runs, so none stays there."""
    draft, rng = scope.draft, scope.draft.rng
    if not scope.regions or not scope.may_nest:
        return None
    wanted = window(scope, draft.recent(scope.regions))
    regions = [region for region in scope.regions if can_stand_for(region, wanted)]
    first, second, count = rng.choice(regions), rng.choice(regions), rng.choice([2, 2, 3, 4, 8])
    step = int(first.size - wanted.size >= count)
    p, j, type_ = draft.name("p"), draft.name("j"), pointer_type(wanted)
    declaration, form = shelf(draft, type_, count)
    each = f"for (int {j} = 0; {j} < {count}; {j}++) {{\n{form.replace('$0', j)}"
    stepped = f"({type_})&$1 + {j} * {step * first.stride}"
    form = f"{{\n{declaration}{each} = {j} == {rng.randrange(count + 1)} ? &$2 : {stepped};\n}}\n" \
           f"{type_}{p} = {form.replace('$0', '$3')};\n{each} = 0;\n}}\n$0\n}}"
    return statement(form, scope.plus(through(p, wanted, wanted.size)).block(3),
                     start_of(scope, first, wanted.size + step * count), start_of(scope, second, wanted.size),
                     slot(scope, Region("private", ULONG, count, "", False, uniform=True)), binds=[p, j])


def integer_address(scope: Scope) -> Node | None:
    """Moves a pointer while it is an integer."""
    draft = scope.draft
    if not scope.regions or not scope.may_nest:
        return None
    region = draft.recent(scope.regions)
    wanted = window(scope, region)
    distance = step_of(scope, min(region.size - wanted.size, 9))
    p, type_ = draft.name("p"), pointer_type(wanted)
    address = f"(uintptr_t)({type_})&$1 + $2 * {region.stride} * sizeof({region.type})"
    return statement(f"{{\n{type_}{p} = ({type_})({address});\n$0\n}}",
                     scope.plus(through(p, wanted, wanted.size)).block(3),
                     start_of(scope, region, wanted.size + distance.high), distance, binds=[p])


def bytes_of(scope: Scope) -> Node | None:
    """Uses elements as bytes too. Floats are left out, since bytes could make a NaN of one."""
    draft = scope.draft
    regions = [region for region in scope.regions if not region.type.is_float]
    if not regions or not scope.may_nest:
        return None
    region = draft.recent(regions)
    span = window(scope, region).size if region.stride == 1 else 1
    view, p = replace(region, type=draft.rng.choice([UCHAR, CHAR]), stride=1), draft.name("p")
    return statement(f"{{\n{pointer_type(view)}{p} = ({pointer_type(view)})&$1;\n$0\n}}",
                     scope.plus(through(p, view, span * region.type.size)).block(3),
                     start_of(scope, region, span), binds=[p])

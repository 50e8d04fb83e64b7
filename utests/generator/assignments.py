"""Statements that change variables and an item's own memory."""
from arithmetic import convert, storable
from expressions import component, condition, expression, load, member, mixed, slot, some_value
from scope import Scope
from tree import Node, read, statement, value


def narrowed(scope: Scope, target: Node) -> Node:
    """The place, or a part of it."""
    draft = scope.draft
    if target.type.fields and draft.chance(0.6):
        target = member(scope, target)
    if target.type.lanes > 1 and draft.has("components") and draft.chance(0.4):
        target = component(draft, target)
    return target


def absorb(scope: Scope, node: Node) -> Node:
    """Mixes a value into a variable."""
    draft = scope.draft
    alike = [variable for variable in scope.variables if variable.type == node.type]
    target = draft.rng.choice(alike or scope.variables)
    if target.type.fields:
        target = member(scope, target)
    return statement("$0 = $1;", target, mixed(draft, read(target), convert(draft.rng, node, target.type)))


def assign(scope: Scope, target: Node, keep: float) -> Node:
    new = some_value(scope, target.type)
    if target.type.fields:
        if scope.draft.chance(0.2):
            other = expression(scope, target.type, 0)
            new = value(target.type, "($0 ? $1 : $2)", condition(scope), new, other)
    elif scope.draft.chance(keep):
        new = mixed(scope.draft, read(target), new)
    return statement("$0 = $1;", target, new)


def set_variable(scope: Scope) -> Node:
    return assign(scope, narrowed(scope, scope.draft.rng.choice(scope.variables)), keep=0.8)


def fetch(scope: Scope) -> Node | None:
    return absorb(scope, load(scope, scope.draft.recent(scope.regions))) if scope.regions else None


def store(scope: Scope) -> Node | None:
    draft = scope.draft
    regions = [region for region in scope.regions if scope.can_write(region)]
    if not regions:
        return None
    region = draft.recent(regions)
    target = narrowed(scope, draft.element(region, slot(scope, region)))
    variables = [variable for variable in scope.variables if variable.type == target.type]
    if variables and draft.chance(0.35):
        return statement("$0 = $1;", target, read(draft.rng.choice(variables)))
    return assign(scope, target, keep=0.25)


def move_vector(scope: Scope) -> Node | None:
    """vloadn and vstoren."""
    draft = scope.draft
    lanes = draft.rng.choice([2, 3, 4, 4, 8, 16])
    regions = [region for region in scope.regions if region.type.is_scalar and region.stride == 1
               and region.size >= lanes and not region.volatile]
    if not regions:
        return None
    region = draft.recent(regions)
    type_ = region.type.vector(lanes)
    start = draft.element(region, slot(scope, region, lanes), lanes)
    if scope.can_write(region) and draft.chance(0.5):
        return statement(f"vstore{lanes}($1, 0, &$0);", start, storable(expression(scope, type_, 1)))
    return absorb(scope, value(type_, f"vload{lanes}(0, &$0)", start))

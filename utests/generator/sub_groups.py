"""Statements in which the items of a sub-group exchange values."""
from cooperation import using
from datatypes import DOUBLE, FLOAT, INTEGERS, UINT, Type
from expressions import condition, expression
from scope import Scope
from tree import Node, value

SIZES = [0, 8, 16, 32]  # 0 leaves it to the device
OWN, SIZE = "get_sub_group_local_id()", "get_sub_group_size()"


def some_type(scope: Scope) -> Type:
    reals = [type_.scalar for type_ in scope.draft.types if type_.scalar in (FLOAT, DOUBLE)]
    return scope.draft.rng.choice([UINT, UINT, *INTEGERS, *reals * 4])


def named(scope: Scope, type_: Type) -> Node:
    return value(type_, scope.draft.name("r"), uniform=False)


def shuffle(scope: Scope) -> Node | None:
    """A lane that the sub-group lacks gives any value, so the result is then dropped."""
    rng = scope.draft.rng
    if not scope.together:
        return None
    type_, step = some_type(scope), rng.choice([1, 1, 2, 3, 4, 7, 8, 16])
    call, lane = rng.choice([
        (f"sub_group_shuffle($0, $1 % {SIZE})", "0"),
        (f"intel_sub_group_shuffle($0, ({OWN} * 5 + $1) % {SIZE})", "0"),
        (f"sub_group_shuffle($0, {OWN} / 2)", "0"),
        (f"sub_group_shuffle_xor($0, {step})", f"({OWN} ^ {step})"),
        (f"sub_group_shuffle_up($0, {step})", f"{OWN} - {step}"),
        (f"sub_group_shuffle_down($0, {step})", f"{OWN} + {step}"),
        (f"sub_group_rotate($0, -{step})", f"({SIZE} < get_max_sub_group_size() ? {SIZE} : 0)"),
        (f"intel_sub_group_shuffle_down($0, $0, {step})", f"{OWN} + {step}"),
    ])
    parts = [expression(scope, type_, 1)] + [expression(scope, UINT, 0)] * ("$1" in call)
    call = call.replace("$0", f"({type_})$0")
    form = f"({{ {type_} got = {call}; {lane} < {SIZE} ? got : 0; }})"
    return using(scope, named(scope, type_), form, *parts)


def of_active_items(scope: Scope, type_: Type) -> str:
    """A call with $0 as its value, whose result depends on which items make it."""
    rng = scope.draft.rng
    operation = rng.choice(["min", "max"] + ["add", "mul", "and", "or", "xor"] * (not type_.is_float))
    kind = rng.choice(["reduce", "scan_inclusive", "scan_exclusive"])
    own = f"({type_})$0"
    calls = [f"sub_group_non_uniform_{kind}_{operation}({own})"] * 3 + [
        f"sub_group_clustered_reduce_{operation}({own}, {rng.choice([1, 2, 4, 8])})",
        f"sub_group_broadcast_first({own})", "sub_group_elect()", f"sub_group_non_uniform_all_equal({own})",
        f"sub_group_ballot({own} > 3).x % 101",
        f"sub_group_ballot_exclusive_scan(sub_group_ballot({own} < 5))",
        f"sub_group_non_uniform_{kind}_logical_xor({own} > 1)"]
    return rng.choice(calls)


def divergent_exchange(scope: Scope) -> Node | None:
    """Where all items set out together, the source alone says which of them are active."""
    if not scope.together:
        return None
    type_ = some_type(scope)
    if type_.is_float:
        type_ = UINT if scope.draft.chance(0.5) else type_
    one, other = (f"got = {of_active_items(scope, type_)};" for _ in range(2))
    again = f"got = {of_active_items(scope, type_).replace('$0', 'max(got, (' + str(type_) + ')$0)')};"
    body = scope.draft.rng.choice([
        f"if ($1) {{ {one} }}",
        f"if ($1) {{ {one} }} else {{ {other} }}",
        f"if ($1) {{ if ($2 % 3) {{ {one} }} {again} }}",
        f"for (uint trip = $2 % 4; trip; trip--) {{ if ($1 || trip == 2) {{ {again} }} {again} }}",
        f"for (uint trip = 0; trip < 3; trip++) {{ if (($2 + trip) % 3 == 0) {{ {again} }} "
        f"else if ($1) {{ {one} }} }}",
    ])
    return using(scope, named(scope, type_), f"({{ {type_} got = 0; {body} got; }})",
                 expression(scope, type_, 1), condition(scope), expression(scope, UINT, 0))


def lone_vote(scope: Scope) -> Node | None:
    """In any code at all: whichever items are active, each is among them."""
    form = "sub_group_inverse_ballot(sub_group_ballot($0))"
    return using(scope, named(scope, UINT), form, condition(scope))

"""Branches, loops and jumps. Every loop has a counter that its body cannot change."""
from collections.abc import Callable
from dataclasses import replace

from arithmetic import binary, cast, confine
from assignments import absorb, fetch, store
from datatypes import INT, INTEGERS, UINT
from expressions import condition, expression, id_pattern, index_type, integer_type, known_or_not
from scope import Exit, Scope
from tree import Node, block, read, statement, value


def decider(scope: Scope) -> Scope:
    """The scope of what steers a statement: uniform, or not."""
    draft = scope.draft
    may_diverge = draft.has("divergence") and draft.chance(0.4 if scope.together else 0.7)
    return scope if may_diverge else scope.uniform()


def under(scope: Scope, *deciding: Node) -> Scope:
    stays = scope.together and all(node.uniform for node in deciding) and scope.draft.chance(0.8)
    return scope if stays else scope.apart()


def with_exits(scope: Scope, target: str, *forms: str) -> Scope:
    exits = tuple(way for way in scope.exits if way.form not in forms)
    return replace(scope, exits=exits + tuple(Exit(form, target, scope.together) for form in forms))


def branch(scope: Scope) -> Node | None:
    if not scope.may_nest:
        return None
    test = condition(decider(scope))
    inner = under(scope, test)
    if scope.draft.chance(0.6):
        return statement("if ($0) {\n$1\n}", test, inner.block(3))
    return statement("if ($0) {\n$1\n} else {\n$2\n}", test, inner.block(2), inner.block(2))


def small_value(scope: Scope, size: int) -> Node:
    draft = scope.draft
    node = id_pattern(scope) if draft.chance(0.5) else expression(scope, integer_type(draft), 0)
    return cast(confine(draft.rng, node, size), INT)


def switch(scope: Scope) -> Node | None:
    if not scope.may_nest:
        return None
    draft = scope.draft
    span, name = draft.rng.choice([4, 4, 8, 40]), draft.name("switch")
    selector = small_value(decider(scope), span)
    inner = with_exits(under(scope, selector), name, "break;")
    labels = [f"case {case}" for case in draft.rng.sample(range(span), draft.rng.randint(2, 4))]
    if draft.chance(0.6):
        labels[draft.rng.randrange(len(labels))] = "default"
    cases = "".join(f"{label}: {{\n${i + 1}\n}}{' break;' * draft.chance(0.7)}\n"
                    for i, label in enumerate(labels))
    return statement(f"switch ($0) {{\n{cases}}}", selector, *(inner.block(1) for _ in labels), binds=[name])


def trip_count(scope: Scope, most: int) -> Node:
    draft = scope.draft
    if draft.has("uneven trips") and draft.chance(0.6):
        return small_value(scope, most + 1)
    return known_or_not(draft, 0.2, INT, most)


def likely_trips(scope: Scope) -> int:
    """Often just few enough for the counter to index a region."""
    draft = scope.draft
    sizes = [region.size for region in scope.regions if 4 <= region.size <= 64]
    wanted = draft.recent(sizes) - draft.rng.choice([0, 1, 2, 3, 4, 4, 5, 6]) if sizes and draft.chance(0.8) \
        else draft.rng.choice([2, 3, 4, 5, 9, 17, 33])
    return min(max(wanted, 2), scope.trips_left)


def loop_scope(scope: Scope, name: str, counter: Node, trips: int, *deciding: Node) -> Scope:
    inner = with_exits(under(scope, *deciding), name, "break;", "continue;")
    return replace(inner, counters=scope.counters + (counter,), trips_left=scope.trips_left // max(trips, 1))


def any_statements(scope: Scope) -> Node:
    return scope.block(8 if scope.draft.has("long bodies") else 3)


def loop(scope: Scope, body: Callable[[Scope], Node] = any_statements) -> Node | None:
    if not scope.may_nest or scope.trips_left < 2:
        return None
    draft, rng = scope.draft, scope.draft.rng
    trips = likely_trips(scope)
    count, j = trip_count(scope, trips), draft.name("j")
    type_ = index_type(draft, trips + 8)
    deciding = [cast(count, type_)]
    form = f"for ({type_} {j} = 0; {j} < $1; {j}++) {{\n$0\n}}"
    counter = value(type_, j, bounds=(0, max(count.high - 1, 0)))
    way = rng.randrange(5) if draft.has("odd loops") else None
    if way == 0:
        form = f"for ({type_} {j} = $1; {j}-- > 0;) {{\n$0\n}}"
        counter = replace(counter, uniform=count.uniform)
    elif way == 1:
        deciding.append(small_value(decider(scope), 4))
        form = f"for ({type_} {j} = $2; {j} < $1; {j} += {rng.randint(1, 4)}) {{\n$0\n}}"
        counter = replace(counter, uniform=deciding[1].uniform)
    elif way == 2:
        deciding.append(condition(decider(scope)))
        form = f"{{\n{type_} {j} = 0;\ndo {{\n$0\n}} while (++{j} < $1 && $2);\n}}"
    elif way == 3:
        # The counter passes the top of its type.
        word = rng.choice(INTEGERS).unsigned
        start = draft.argument(word, word.high - rng.randrange(trips)).form
        form = f"for ({word} {j} = {start}, {j}_end = {start} + ({word})$1; {j} != {j}_end; {j}++) {{\n$0\n}}"
        counter = value(word, f"(({word})({j} - {start}))", bounds=(0, counter.high))
    if way != 2 and draft.chance(0.1):
        form = f"#pragma unroll {rng.choice([1, 2, 4])}\n{form}"
    return statement(form, body(loop_scope(scope, j, counter, trips, *deciding)), *deciding, binds=[j])


def sweep(scope: Scope) -> Node | None:
    """A tight loop that only reads and writes one region."""
    draft = scope.draft
    regions = [region for region in scope.regions if scope.can_write(region) and region.size >= 8]
    if not regions or scope.depth > 1:
        return None
    region = draft.recent(regions)

    def accesses(inner: Scope) -> Node:
        rules = [fetch, store, *draft.rng.choices([fetch, store], k=draft.rng.choice([0, 0, 0, 0, 1, 2]))]
        draft.rng.shuffle(rules)
        draft.statements_left -= len(rules)
        return block(filter(None, (rule(inner) for rule in rules)))

    # The last slots are left for accesses ahead of the counter.
    trips = min(scope.trips_left, region.size - 4)
    return loop(replace(scope, regions=(region,), trips_left=trips), accesses)


def column_scan(scope: Scope) -> Node | None:
    """A tight loop that reads down a column of a wide shared matrix."""
    draft = scope.draft
    regions = [region for region in scope.regions if region.grows and not region.type.fields]
    if not regions or scope.depth > 1:
        return None
    region = draft.recent(regions)

    def reads(inner: Scope) -> Node:
        pitch = known_or_not(draft, 0.5, INT, draft.rng.choice([300, 512, 1024, 4096]))
        row = binary("*", cast(inner.counters[-1], INT), pitch)
        column = id_pattern(inner)
        if draft.has("shared columns"):
            column = value(UINT, "(uint)get_local_id(0)", uniform=False, bounds=(0, draft.range.size[0] - 1))
        index = confine(draft.rng, binary("+", row, cast(column, INT)), region.size)
        draft.statements_left -= 1
        return block([absorb(inner, read(draft.element(region, index)))])

    return loop(scope, reads)


def jump(scope: Scope) -> Node | None:
    """break, continue, return or goto."""
    if not scope.exits:
        return None
    way = scope.draft.recent(scope.exits)
    test = condition(scope.uniform() if way.together else decider(scope))
    return statement(f"if ($0) {{\n{way.form}\n}}", test, leaves=way.target)


def escapable(scope: Scope) -> Node | None:
    """A block that a goto may leave from any depth."""
    if not scope.may_nest:
        return None
    label = scope.draft.name("done")
    inner = with_exits(under(scope), label, f"goto {label};")
    return statement(f"$0\n{label}:;", inner.block(), binds=[label])


def tangle(scope: Scope) -> Node | None:
    """Blocks with jumps between any two, so cycles have several entries. Each jump burns fuel."""
    draft, rng = scope.draft, scope.draft.rng
    if not scope.may_nest or scope.trips_left < 4:
        return None
    fuel, jumps = draft.name("fuel"), rng.randint(2, min(scope.trips_left - 1, 9))
    labels = [draft.name("step") for _ in range(rng.randint(2, 4))]
    tests = [condition(decider(scope)) for _ in range(len(labels) + 1)]
    inner = replace(under(scope, *tests), trips_left=scope.trips_left // (jumps + 1),
                    counters=scope.counters + (value(UINT, fuel, bounds=(0, jumps), uniform=False),))
    form = f"{{\nuint {fuel} = {jumps};\nif ($0) goto {rng.choice(labels[1:])};\n"
    for i, label in enumerate(labels):
        target = labels[0] if label == labels[-1] else rng.choice(labels)
        form += f"{label}: {{\n${len(tests) + i}\n}}\n"
        form += f"if ({fuel} && ${i + 1}) {{ {fuel}--; goto {target}; }}\n"
    return statement(form + "}", *tests, *(inner.block(2) for _ in labels), binds=[fuel])

"""Makes a valid, terminating and race-free program from a seed.

Each program draws a few features and uses only those (swarm testing), so most are small and go deep into one
thing. The grammar is made from what OpenCL C allows, and knows nothing of what the compiler does with it.
"""
from dataclasses import replace
from random import Random

import assignments
import calls
import control
import cooperation
import disguises
import memories
import planting
import pointers
import sub_groups
from arithmetic import COMPONENTS, binary, cast, exactly, with_number
from datatypes import DOUBLE, FLOAT, INT, INTEGERS, UINT, Type, structure
from expressions import member
from launches import (KERNEL_NAME, SUB_GROUP_ITEMS, Buffer, draw_many_groups, draw_range, draw_tall_groups,
                      draw_vast_range)
from scope import Draft, Exit, Region, Rule, Scope
from tree import Declaration, Home, Node, Program, block, place, read, statement, value

# How likely a program is to have each.
FEATURES = {
    # Memory
    "own global": 0.7, "own local": 0.15, "private arrays": 0.18, "inputs": 0.45, "tiles": 0.07,
    "tables": 0.12, "permutations": 0.2, "columns first": 0.2, "aliases": 0.08, "large buffers": 0.04,
    "volatile": 0.07, "vload": 0.08, "shared columns": 0.05,
    # Addresses
    "index types": 0.3, "index patterns": 0.35, "wrapping": 0.12, "indirection": 0.2, "wild indices": 0.1,
    "sparse tables": 0.05, "pointer walks": 0.14, "pointer pairs": 0.1, "long chains": 0.025,
    "generic pointers": 0.06, "stored pointers": 0.06, "integer addresses": 0.04, "bytes": 0.06,
    # Control
    "loops": 0.5, "sweeps": 0.3, "uneven trips": 0.35, "odd loops": 0.25, "long bodies": 0.1,
    "branches": 0.4, "switches": 0.1, "jumps": 0.25, "gotos": 0.1, "divergence": 0.65, "calls": 0.18,
    "noinline": 0.5,
    # Other items
    "groups": 0.15, "barriers": 0.14, "collectives": 0.04, "sub-groups": 0.08, "atomics": 0.1,
    "local atomics": 0.04, "tickets": 0.03, "OpenCL C 3.0": 0.15, "many groups": 0.18,
    # Values
    "other integers": 0.4, "floats": 0.18, "vectors": 0.15, "components": 0.5, "structs": 0.1,
    "divisions": 0.15, "builtins": 0.2, "selections": 0.25, "long expressions": 0.2,
}
# Each comes before those that it implies.
IMPLIED = {
    "sweeps": ["own global"], "long chains": ["pointer walks"], "pointer walks": ["loops"],
    "shared columns": ["large buffers", "groups"],
    "large buffers": ["inputs"], "gotos": ["jumps"], "generic pointers": ["OpenCL C 3.0", "pointer pairs"],
    "collectives": ["barriers", "OpenCL C 3.0"], "sub-groups": ["barriers", "OpenCL C 3.0"],
    "local atomics": ["barriers"], "barriers": ["groups"], "own local": ["groups"], "tiles": ["groups"],
}
# What a launch of millions of items can afford.
VAST_FEATURES = {"inputs", "own global", "branches", "divergence", "floats", "other integers", "selections",
                 "index types", "aliases", "jumps"}
VAST_SHARE = 1 / 60

# The statements that each feature adds, and their weights.
RULES: dict[str, list[tuple[Rule, float]]] = {
    "": [(assignments.set_variable, 1.5), (assignments.fetch, 3), (assignments.store, 4)],
    "vload": [(assignments.move_vector, 4)],
    "branches": [(control.branch, 2.5)],
    "switches": [(control.switch, 1.5)],
    "loops": [(control.loop, 2)],
    "sweeps": [(control.sweep, 9)],
    "large buffers": [(control.column_scan, 8)],
    "jumps": [(control.jump, 1.5)],
    "gotos": [(control.escapable, 0.7), (control.tangle, 2)],
    "pointer walks": [(pointers.walk, 3)],
    "long chains": [(pointers.long_chain, 0.5), (pointers.walk, 20)],
    "pointer pairs": [(pointers.pointer_pair, 2), (pointers.swap, 3)],
    "stored pointers": [(disguises.stored_pointer, 3)],
    "integer addresses": [(disguises.integer_address, 3)],
    "bytes": [(disguises.bytes_of, 3)],
    "wild indices": [(pointers.guarded, 2.5), (pointers.guarded_load, 1.5)],
    "sparse tables": [(pointers.sparse_access, 4)],
    "calls": [(calls.call, 3)],
    "barriers": [(cooperation.lone_barrier, 1), (cooperation.exchange, 4), (cooperation.tree_reduction, 1)],
    "collectives": [(cooperation.collective, 4)],
    "sub-groups": [(cooperation.collective, 4), (sub_groups.shuffle, 4), (sub_groups.divergent_exchange, 5),
                   (sub_groups.lone_vote, 1)],
    "atomics": [(cooperation.accumulate, 4), (cooperation.own_atomic, 0.7)],
    "local atomics": [(cooperation.accumulate, 4), (cooperation.harvest, 0.7)],
    "tickets": [(cooperation.take_ticket, 2)],
}

MOST_TRIPS = 100_000  # of an innermost loop, by all items together


def draw_features(rng: Random, bug: str = "") -> set[str]:
    richness = rng.choice([0.6, 1, 1, 1.4])
    features = {name for name, share in FEATURES.items() if rng.random() < share * richness}
    if bug == "divergent-barrier":
        features.add("barriers")
    if rng.random() < VAST_SHARE and not bug:
        return features & VAST_FEATURES | {"vast", "inputs"}
    if "long chains" in features:
        features -= {"vectors", "structs", "floats", "calls", "sweeps", "own local", "private arrays"}
        features.add(rng.choices(["tiles", "inputs"], [4, 1])[0])
    if "sweeps" in features and rng.random() < 0.5:
        features &= {"sweeps", "own local", "index types", "other integers", "floats", "aliases", "calls"}
    if "shared columns" in features and not bug:
        features -= {"many groups", "barriers", "collectives", "sub-groups", "local atomics", "own local",
                     "tiles"}
    if "many groups" in features:
        features.add(rng.choice(["groups", "barriers", "barriers"]))
    if "barriers" in features and rng.random() < 0.7:
        features.add("own local")
    for name, implied in IMPLIED.items():
        if name in features:
            features.update(implied)
    return features


def features_of(seed: int, bug: str = "") -> set[str]:
    return draw_features(Random(seed), bug)


def draw_types(draft: Draft) -> None:
    rng = draft.rng
    types = [rng.choice([UINT, UINT, INT])]
    if draft.has("other integers"):
        types = rng.sample(INTEGERS, rng.randint(1, 3))
    if draft.has("floats"):
        types = types[:rng.randint(0, 1)] + rng.choice([[FLOAT], [FLOAT], [DOUBLE], [FLOAT, DOUBLE]])
    if draft.has("vectors"):
        lanes = rng.choice([2, 2, 3, 4, 4, 4, 8, 16])
        vectors = [type_.vector(min(lanes, 64 // type_.size)) for type_ in types]
        types = vectors + (types[:1] if draft.has("components") else [])
    if draft.has("structs"):
        choices = [*INTEGERS, UINT, INT, *([UINT.vector(2), INT.vector(4)] if draft.has("vectors") else [])]
        members = [(rng.choice(choices), rng.choice([0, 0, 0, 2, 3])) for _ in range(rng.randint(1, 4))]
        type_ = structure(draft.name("Record"), members)
        fields = " ".join(f"{each.type} {each.name}{f'[{each.length}]' * bool(each.length)};"
                          for each in type_.fields)
        draft.declare(type_.base, Home.PROGRAM, f"typedef struct {{ {fields} }} {type_};")
        types += [type_] * len(types)
    draft.types = types


def draw_memories(draft: Draft) -> None:
    def some(feature: str) -> range:
        return range(draft.rng.choice([1, 1, 1, 2]) if draft.has(feature) else 0)

    regions = [memories.shared_input(draft) for _ in some("inputs")]
    regions += [memories.constant_table(draft) for _ in some("tables")]
    regions += [memories.own_local(draft) for _ in some("own local")]
    for _ in some("own global"):
        size = 1 if draft.has("vast") else memories.own_size(draft, 64)
        regions += memories.own_global(draft, memories.memory_type(draft), size)
    draft.rng.shuffle(regions)
    draft.memories = regions + [memories.local_tile(draft) for _ in some("tiles")]
    draft.sparse_tables = [memories.sparse_table(draft) for _ in some("sparse tables")]
    draft.accumulators = [memories.accumulator(draft, "global") for _ in some("atomics")]
    draft.accumulators += [memories.accumulator(draft, "local") for _ in some("local atomics")]
    draft.tickets = [memories.ticket_taker(draft) for _ in some("tickets")]


def digest(scope: Scope, node: Node) -> Node:
    """A uint that depends on the bits of a variable or an element."""
    type_ = node.type
    if type_.fields:
        return binary("+", digest(scope, member(scope, node)), digest(scope, member(scope, node)))
    node = read(node)
    if type_.is_float:
        node = value(type_.unsigned, f"as_{type_.unsigned}($0)", node)
    if type_.lanes > 1:
        scalar = node.type.scalar.unsigned
        terms = " + ".join(f"({scalar})$0.s{COMPONENTS[i]} * {2 * i + 1}u" for i in range(type_.lanes))
        node = value(scalar, f"(({scalar})({terms}))", node)
    if type_.bits == 64:
        node = binary("^", node, with_number(">>", node, 32))
    return cast(node, UINT)


def report(scope: Scope, output: Region) -> list[Node]:
    """Statements that bring what would die with the item into a buffer."""
    draft = scope.draft
    draft.declare("total", Home.BODY, "uint total = 0;")
    total = place(UINT, "total")

    def add(node: Node) -> Node:
        earlier = with_number("*", read(total), 31)
        return statement("$0 = $1;", total, binary("+", earlier, digest(scope, node)))

    statements = [add(variable) for variable in scope.variables]
    for region in scope.regions:
        if region.writable and region.space != "global":
            j = draft.name("j")
            element = draft.element(region, value(INT, j, bounds=(0, region.size - 1)))
            form = f"#pragma unroll 1\nfor (int {j} = 0; {j} < {region.size}; {j}++) {{\n$0\n}}"
            statements.append(statement(form, add(element), binds=[j]))
    return statements + [statement("$0 = $1;", draft.element(output, exactly(INT, 0)), read(total))]


def draw_body(draft: Draft) -> Node:
    rng = draft.rng
    scope = Scope(draft, regions=tuple(draft.memories), together=draft.has("barriers"),
                  trips_left=min(MOST_TRIPS // draft.range.items, 600))
    types: list[Type] = [rng.choice(draft.types) for _ in range(rng.choice([1, 1, 2, 3]))]
    scope = replace(scope, variables=tuple(memories.new_variable(scope, type_) for type_ in types))
    if draft.has("private arrays"):
        scope = scope.plus(*(memories.private_array(scope) for _ in range(rng.choice([1, 1, 2]))))
    if draft.has("jumps") and draft.chance(0.4):
        scope = replace(scope, exits=(Exit("return;", KERNEL_NAME, scope.together),))

    statements = []
    if draft.has("loops") and not draft.has("long chains") and draft.chance(0.5):
        statements.append(control.loop(scope))
    while draft.statements_left > 0:
        statements.append(scope.statement())
    if planted := planting.plant(scope):
        statements.append(planted)
    statements += [cooperation.read_accumulator(scope, each.region) for each in draft.accumulators
                   if each.region.space == "local"]
    if scope.together and draft.has("jumps"):
        # After the last barrier, items may leave on their own.
        statements.append(control.jump(control.with_exits(scope.apart(), KERNEL_NAME, "return;")))
    memories.declare_buffer(draft, "out", "global", UINT, draft.range.items)
    owner = "column_id" if draft.has("columns first") else "id"
    statements += report(scope, Region("global", UINT, 1, f"out[{owner}]", True))
    return block(filter(None, statements))


def fit_buffers(draft: Draft) -> None:
    for name, declaration in draft.declarations.items():
        buffer = declaration.argument
        if isinstance(buffer, Buffer):
            length = max(buffer.length, draft.extents.get(name, 1))
            if draft.has("vast") and name == "out":
                length *= 2
            draft.declarations[name] = replace(declaration, argument=replace(buffer, length=length))


def generate(seed: int, cache_bytes: int, bug: str = "") -> Program:
    """With a kind of bug, the program has one."""
    rng = Random(seed)
    features = draw_features(rng, bug)
    modern = "OpenCL C 3.0" in features
    if "vast" in features:
        range_ = draw_vast_range(rng, cache_bytes)
    elif "shared columns" in features:
        range_ = draw_tall_groups(rng)
    elif "many groups" in features:
        range_ = draw_many_groups(rng)
    else:
        whole_sub_groups = "sub-groups" in features and rng.random() < 0.4
        range_ = draw_range(rng, needs_groups="groups" in features, may_be_uneven=modern,
                            row_multiple=SUB_GROUP_ITEMS if whole_sub_groups else 1)
    is_costly = not features.isdisjoint({"vast", "long chains"})
    statements = 2 if is_costly else rng.choices([2, 3, 4, 6, 9, 20], [20, 25, 25, 20, 9, 1])[0]
    rules = [rule for feature, added in RULES.items() if not feature or feature in features for rule in added]
    draft = Draft(rng, frozenset(features), range_, rules + [(planting.plant, 5)] * bool(bug), statements,
                  bug=bug)
    memories.declare_ids(draft)
    draw_types(draft)
    draw_memories(draft)
    body = draw_body(draft)
    fit_buffers(draft)
    size = rng.choice(sub_groups.SIZES) if "sub-groups" in features else 0
    required = f"__attribute__((intel_reqd_sub_group_size({size}))) " * bool(size)
    draft.declarations[KERNEL_NAME] = Declaration(Home.FUNCTION, body,
                                                  f"{required}kernel void {KERNEL_NAME}(")
    options = ["-cl-std=CL3.0"] * modern + ["-cl-fp32-correctly-rounded-divide-sqrt"] * ("floats" in features)
    options += ["-cl-unsafe-math-optimizations"] * ("floats" in features and draft.chance(0.3))
    options += ["-g"] * draft.chance(0.15)
    return Program(draft.declarations, range_, " ".join(options))

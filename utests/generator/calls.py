"""Functions, which are made where they are first called."""
from dataclasses import replace

from arithmetic import storable
from assignments import absorb
from expressions import expression, member, plain_type
from memories import new_variable, private_array
from pointers import can_stand_for, pointer_type, start_of, through, window
from scope import Exit, Function, Region, Scope
from tree import Declaration, Home, Node, block, place, read, statement, value


def new_function(caller: Scope) -> Function:
    draft, rng = caller.draft, caller.draft.rng
    name, result = draft.name("f"), rng.choice(draft.types)
    scope = Scope(draft, together=caller.together and draft.chance(0.7), frozen=caller.frozen,
                  trips_left=caller.trips_left, depth=caller.depth,
                  regions=tuple(region for region in draft.memories if draft.chance(0.4)))
    parameters: list[Node | Region] = []
    declared = []
    for _ in range(rng.randint(0, 2)):
        type_, parameter = rng.choice(draft.types), draft.name("b")
        if type_.fields or draft.chance(0.5):
            parameters.append(place(type_, parameter))
            scope = replace(scope, variables=scope.variables + (place(type_, parameter),))
        else:
            constant = value(type_, parameter, uniform=draft.chance(0.5))
            parameters.append(constant)
            scope = replace(scope, constants=scope.constants + (constant,))
        declared.append(f"{type_} {parameter}")
    for _ in range(rng.randint(0, 2) if caller.regions else 0):
        wanted, parameter = window(caller, draft.recent(caller.regions)), draft.name("p")
        parameters.append(wanted)
        scope = scope.plus(through(parameter, wanted, wanted.size))
        declared.append(pointer_type(wanted) + parameter)

    answer = new_variable(scope, result)
    scope = replace(scope, variables=scope.variables + (answer,))
    if draft.has("private arrays") and draft.chance(0.3):
        scope = scope.plus(private_array(replace(scope, variables=())))
    if draft.has("jumps"):
        scope = replace(scope, exits=(Exit(f"return {answer.form};", name, scope.together),))
    last = absorb(replace(scope, variables=(answer,)), expression(scope, plain_type(draft), 1))
    body = statement(f"$0\nreturn {answer.form};", block([*scope.block().parts, last]))
    attribute = "__attribute__((noinline)) " if draft.has("noinline") and draft.chance(0.75) \
        else rng.choice(["", "", "static ", "static inline "])
    header = f"{attribute}{result} {name}({', '.join(declared)}"
    draft.declarations[name] = Declaration(Home.FUNCTION, body, header)
    draft.functions.append(Function(name, result, tuple(parameters), scope))
    return draft.functions[-1]


def is_callable(scope: Scope, function: Function) -> bool:
    made_in = function.made_in
    return (scope.together >= made_in.together and scope.frozen <= made_in.frozen
            and scope.trips_left >= made_in.trips_left
            and all(any(can_stand_for(region, wanted) for region in scope.regions)
                    for wanted in function.parameters if isinstance(wanted, Region)))


def call(scope: Scope) -> Node | None:
    draft = scope.draft
    known = [function for function in draft.functions if is_callable(scope, function)]
    if known and draft.chance(0.5):
        function = draft.rng.choice(known)
    elif scope.may_nest:
        function = new_function(scope)
    else:
        return None
    parts, listed = [], ""
    for i, wanted in enumerate(function.parameters):
        if isinstance(wanted, Region):
            region = draft.recent([region for region in scope.regions if can_stand_for(region, wanted)])
            parts.append(start_of(scope, region, wanted.size))
        else:
            parts.append(storable(expression(scope.uniform() if wanted.uniform else scope, wanted.type, 1)))
        listed += f"{'&' * isinstance(wanted, Region)}${i}, "
    result = place(function.result, draft.name("r"))
    alike = [variable for variable in scope.variables if variable.type == result.type]
    if result.type.fields and alike:
        use = statement("$0 = $1;", draft.rng.choice(alike), read(result))
    else:
        use = absorb(scope, read(member(scope, result) if result.type.fields else result))
    form = f"{{\n{result.type} {result.form} = {function.name}({listed}@{function.name});\n${len(parts)}\n}}"
    return statement(form, *parts, use, binds=[result.form])

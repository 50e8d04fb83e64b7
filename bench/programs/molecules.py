"""A step of OpenMM's dynamics for a box of water. The native code is its CPU platform."""
import sysconfig

import openmm
from openmm import app

from harness import Array, Times, require_close, shortest

STEPS = 4
METHODS = {"ewald": app.PME, "cut-off": app.CutoffPeriodic}


def measure(native: bool) -> Times:
    libraries = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}"
    openmm.Platform.loadPluginsFromDirectory(f"{libraries}/openmm/plugins")
    field, box = app.ForceField("tip3p.xml"), app.Modeller(app.Topology(), [])
    box.addSolvent(field, boxSize=openmm.Vec3(3.6, 3.6, 3.6))
    for name, method in METHODS.items():
        system = field.createSystem(box.topology, nonbondedMethod=method)

        def start(platform: str) -> tuple[openmm.Context, Array]:
            context = openmm.Context(system, openmm.VerletIntegrator(0.0005),
                                     openmm.Platform.getPlatformByName(platform))
            context.setPositions(box.positions)
            forces = context.getState(getForces=True).getForces(asNumpy=True)
            return context, forces.value_in_unit(forces.unit)

        context, forces = start("CPU" if native else "OpenCL")
        require_close(name, forces, start("Reference")[1], 2e-3)
        yield name, shortest(lambda: (context.getIntegrator().step(STEPS), context.getState(True))) / STEPS

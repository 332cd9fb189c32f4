# mypy: disable-error-code="valid-type"
"""What a system must provide, and how its setups are kept in the .blend.

A setup is a property group on its owner, the object that receives the result. It is reached as
`owner.sinew_NAME`. Property names and the numbers of enum items are the file format: never reuse
them for something else.
"""

from collections.abc import Hashable, Iterable
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, PointerProperty, StringProperty

from .problems import Problem
from .service import sinew

FORMAT_VERSION = 1

systems: "dict[str, System]" = {}
# The names of systems and of their owners whose results are out of date.
stale: set[tuple[str, str]] = set()
# By system and scene. A large scene is too slow to search at every tick of a timer.
_owner_names: dict[tuple[str, str], list[str]] = {}


def forget_owners() -> None:
    """For when objects may have come or gone."""
    _owner_names.clear()


def changed(settings: Any, _context: bpy.types.Context | None = None) -> None:
    """The `update` of any property, however deep in a setup, that the result depends on."""
    owner = settings.id_data
    if isinstance(owner, bpy.types.Object):
        stale.update((n, owner.name_full) for n, own in systems.items() if own.has_setup(owner))


class Setup(bpy.types.PropertyGroup):
    """The base of a system's settings."""

    format_version: IntProperty(description="Zero if there is no setup", options={"HIDDEN"})
    is_live: BoolProperty(
        name="Live",
        description="Solve again whenever an input changes",
        default=True,
        options=set(),
        update=changed,
    )
    poor_result: StringProperty(
        description="Why the result is outside its quality limits. Empty if it is within them",
        options={"HIDDEN"},
    )


class System:
    """Turns a setup into a rig, and a solved frame into Blender's data."""

    name: str
    settings_class: type[Setup]
    # If set, `scene.sinew_NAME` holds one of these, for what is picked before a setup exists.
    picks_class: type[bpy.types.PropertyGroup] | None = None
    # Whether a new frame needs a new solve, even if nothing that is watched has moved.
    follows_time = True

    def prepare(self, owner: bpy.types.Object) -> None:
        """Called before the rig is built for a solve. It may tidy the setup's own objects."""

    def rig(self, owner: bpy.types.Object) -> "sinew.Rig":
        """The setup at the current frame. It changes nothing, and may raise Problem."""
        raise NotImplementedError

    def apply(self, owner: bpy.types.Object, frame: "sinew.Frame") -> None:
        """Writes a solved frame. It may be called from a timer."""
        raise NotImplementedError

    def watched(self, owner: bpy.types.Object) -> Iterable[bpy.types.ID | None]:
        """The objects and other data whose changes put the result out of date. It must be quick."""
        raise NotImplementedError

    def results(self, owner: bpy.types.Object) -> Iterable[bpy.types.Object]:
        """The objects that `apply` writes over. Editing one by hand turns Live off."""
        return [owner]

    def fingerprint(self, owner: bpy.types.Object) -> Hashable:
        """Polled, for inputs that Blender's dependency graph does not report, such as a text."""
        return None

    def outputs(self, owner: bpy.types.Object, rig: "sinew.Rig") -> list[str]:
        """Those that `apply` needs."""
        return rig.outputs[:1]

    def shows_bake(self, owner: bpy.types.Object) -> bool:
        """Whether its result is a bake, which `apply` leaves as it is."""
        return False

    def job(self, owner: bpy.types.Object) -> "sinew.Rig":
        """The rig to export, with its animation and `frames`."""
        return self.rig(owner)

    def settings(self, owner: bpy.types.Object) -> Any:
        return getattr(owner, f"sinew_{self.name}")

    def has_setup(self, owner: bpy.types.Object) -> bool:
        # Reading a group that was never set would add it to the object.
        name = f"sinew_{self.name}"
        return bool(owner.is_property_set(name) and self.settings(owner).format_version > 0)

    def create(self, owner: bpy.types.Object) -> Any:
        """Gives the object a setup, and returns its settings."""
        settings = self.settings(owner)
        settings.format_version = FORMAT_VERSION
        forget_owners()
        return settings

    def check(self, owner: bpy.types.Object) -> None:
        """Raises Problem unless the object has a setup that this release understands."""
        if not self.has_setup(owner):
            raise Problem(f"{owner.name} has no {self.name} setup. Make one in the Sinew sidebar.")
        if self.settings(owner).format_version > FORMAT_VERSION:
            raise Problem(f"{owner.name} was set up by a later Sinew. Install a newer add-on.")

    def owners(self, scene: bpy.types.Scene) -> list[bpy.types.Object]:
        """Those of this file, and not those linked from a library."""
        key = self.name, scene.name_full
        owners = [bpy.data.objects.get((name, None)) for name in _owner_names.get(key, ())]
        if key not in _owner_names or not all(own and self.has_setup(own) for own in owners):
            owners = [own for own in scene.objects if self.has_setup(own) and not own.library]
            _owner_names[key] = [own.name for own in owners]
        return owners

    def owner(self, context: bpy.types.Context) -> bpy.types.Object | None:
        """The active object if it has a setup, or else the owner of a setup that watches it."""
        active = context.view_layer.objects.active
        if active is None or self.has_setup(active):
            return active
        parts = {active, active.data} - {None}
        owners = self.owners(context.scene)
        return next((own for own in owners if not parts.isdisjoint(self.watched(own))), None)

    def require_owner(self, context: bpy.types.Context) -> bpy.types.Object:
        owner = self.owner(context)
        if owner is None:
            raise Problem(f"The active object has no {self.name} setup. Select one that has.")
        self.check(owner)
        return owner


def register(system: System) -> None:
    systems[system.name] = system
    setattr(bpy.types.Object, f"sinew_{system.name}", PointerProperty(type=system.settings_class))
    if system.picks_class is not None:
        setattr(bpy.types.Scene, f"sinew_{system.name}", PointerProperty(type=system.picks_class))


def unregister_all() -> None:
    for name, system in systems.items():
        delattr(bpy.types.Object, f"sinew_{name}")
        if system.picks_class is not None:
            delattr(bpy.types.Scene, f"sinew_{name}")
    systems.clear()

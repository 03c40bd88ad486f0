from sessions_app.models.canvas import CanvasVersion
from sessions_app.models.handle import Handle
from sessions_app.models.message import Hush, Learning, Message, Participant, Role
from sessions_app.models.session import Handover, Session, TaskNote
from sessions_app.models.snapshot import Snapshot, SnapshotPart
from sessions_app.models.sweep import Sweep
from sessions_app.models.trace import Trace, TracedMemory, Why
from sessions_app.models.workspace import WorkspaceFile

__all__ = [
    "CanvasVersion",
    "Handle",
    "Handover",
    "Hush",
    "Learning",
    "Message",
    "Participant",
    "Role",
    "Session",
    "Snapshot",
    "SnapshotPart",
    "Sweep",
    "TaskNote",
    "Trace",
    "TracedMemory",
    "Why",
    "WorkspaceFile",
]

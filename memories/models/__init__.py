from memories.models.activity import Activity, Verb, Via
from memories.models.agent import Agent, LearnScope, RecallHistory
from memories.models.channel import Channel, ChannelKind
from memories.models.heartbeat import Heartbeat
from memories.models.memory import Kind, Memory, Origin, Reason, Revision, Scope, Source, State
from memories.models.notebook import CoreVersion, Notebook
from memories.models.owner import Account, Owner
from memories.models.receipt import Receipt
from memories.models.token import Token
from memories.models.tombstone import Forgotten, Tombstone

__all__ = [
    "Account",
    "Activity",
    "Agent",
    "Channel",
    "ChannelKind",
    "CoreVersion",
    "Forgotten",
    "Heartbeat",
    "Kind",
    "LearnScope",
    "Memory",
    "Notebook",
    "Origin",
    "Owner",
    "Reason",
    "RecallHistory",
    "Receipt",
    "Revision",
    "Scope",
    "Source",
    "State",
    "Token",
    "Tombstone",
    "Verb",
    "Via",
]

"""A cloakroom that takes in garments: the smallest app on the dialogue core."""

from pydantic import Field

from hostline import App, Question, Userdata
from hostline.conversation.commands import command_tool
from hostline.conversation.dialogue_agent import DialogueAgent
from hostline.conversation.dialogue_turn import decide, reply_to
from hostline.dialogue import Answer, Asked, Command, Flow, Prompt, Rules, State, Task, Write


class Leave(Command):
    garment: str


class Deposit(Task):
    garment: str = ""


class HangUp(Write):
    garment: str


class DepositFlow(Flow):
    def propose(self):
        return HangUp(garment=self.task.garment)

    def ask(self):
        return self.read_back("confirm", Prompt(f"That's one {self.task.garment}. Shall I hang it up?"))

    def answer(self, kind, yes):
        self.drop()

    def written(self, record):
        self.turn.finish(self.task)
        self.turn.say(f"It's on peg {record}.")


class CloakroomRules(Rules):
    def __init__(self):
        self.flows = {Deposit: DepositFlow}

    def apply(self, turn, command):
        if isinstance(command, Leave):
            turn.take_up(turn.find(Deposit) or Deposit()).garment = command.garment

    def idle(self, turn):
        return Asked(kind="open", text="Anything else?")


class CloakroomState(State):
    tasks: list[Deposit] = Field(default_factory=list)


class Counter(Userdata):
    dialogue: CloakroomState = CloakroomState()
    pegs: list[str] = Field(default_factory=list)


async def take_turn(context, commands):
    def write(effect):
        context.userdata.pegs.append(effect.garment)
        return len(context.userdata.pegs)

    turn = await decide(context, CloakroomRules(), commands, facts=lambda: None, write=write)
    return reply_to(context, turn, question=lambda asked: Question(text=asked.text))


class Attendant(DialogueAgent[Counter]):
    name = "attendant"
    prompt = "You look after a theatre's cloakroom."
    toolbox = (
        command_tool("leave", Leave, take_turn, "They want to leave a garment, or correct it.", garment=""),
        command_tool("reply", Answer, take_turn, "They answer yes or no.", answer=""),
    )


app = App(agents=[Attendant], userdata=lambda _services, _call: Counter())

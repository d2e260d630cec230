"""The stock lines of an agent. Override them to give it a manner of its own."""

from hostline.conversation.reply import Question
from hostline.language import N_


class Speaker:
    def greeting(self) -> str:
        return N_("Hello, I'm an automated assistant. How can I help?")

    def abilities(self) -> str:
        return N_("Tell me in a few words what you need.")

    def way_out(self) -> str:
        return N_("I'm sorry, I'm having trouble understanding. You can say goodbye to end the call, or try once more.")

    def farewell(self) -> str:
        return N_("Thanks for calling. Goodbye.")

    def fixed_lines(self) -> list[str]:
        """Lines whose audio may be kept on disk, so none may hold a caller's details."""
        return []

    def open_question(self) -> Question:
        """Asked when nothing more specific is."""
        return Question(text=N_("How can I help?"), rephrased=self.abilities() + " " + N_("What would you like?"))

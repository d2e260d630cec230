"""What the runtime itself says when something is slow or broken."""

from hostline.language import N_

HOLD_AFTER_S = 1.1

HOLDING = N_("One moment, please.")
STARTING_OVER = N_("Sorry, let me start again.")
CUT_OFF = N_("Sorry about that, we were cut off for a moment.")
MISSED_THAT = N_("Sorry, I missed that. Could you say it again?")
COULD_NOT_FINISH = N_("I'm sorry, I couldn't finish that. What would you like to do?")
TRY_LATER = N_("I'm sorry, I can't answer just now. Please try again in a moment.")
RECORDS_DOWN = N_("I'm sorry, I can't reach our records just now, so I couldn't do that. Please try again in a moment.")
RECORDS_UNSURE = N_("I'm sorry, I lost my connection just then, so I can't tell whether that went through.")
CANNOT_GO_ON = N_("I'm sorry, we're having technical trouble. Please call back in a few minutes. Goodbye.")
CHECK_IN = N_("Are you still there?")
NOBODY_THERE = N_("I can't hear you, so I'll let you go. Please call back any time. Goodbye.")
CHANGE_COURSE = N_("If you'd rather do something else, just tell me.")

# What a key of the caller's phone stands for.
KEY_FOR_A_PERSON = N_("I'd like to speak to a person.")

# These say nothing about the conversation, so they leave an open question open.
ASIDES = (HOLDING, TRY_LATER)

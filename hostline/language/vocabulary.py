"""Word lists, written as tokens are: in lower case and without apostrophes."""

from num2words import num2words


def listed(words: str) -> list[str]:
    return words.split()


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SMALL_NUMBERS: list[str] = [num2words(n) for n in range(20)]
TENS: dict[int, str] = {n: num2words(n) for n in range(20, 100, 10)}
SMALL_ORDINALS: list[str] = [num2words(n, to="ordinal") for n in range(20)]
WEEKDAYS = listed("monday tuesday wednesday thursday friday saturday sunday")
MONTHS = listed("january february march april may june july august september october november december")

# Words that hold a sentence together. A name or a noun phrase ends where one of them begins.
GRAMMAR_WORDS = word_set("""
    a about actually after again ah all also although am an and another any anybody anyone anything anyway
    anyways are arent around as at be because been before being between both but by can cannot cant could
    couldnt did didnt do does doesnt dont each eh either else er erm even ever every everybody everyone
    everything for from gonna gotta had has hasnt have havent he hello her here heres hers hes hey hi him
    his hm hmm hmmm how hows huh i id if ill im in instead into is isnt it itll its itself ive just lemme
    let lets maybe me mhm might mine mm mmm much must my myself nah naw neither never no nobody none nope
    nor not nothing now of off oh ok okay on only oops or other our ours out over perhaps please pls plz
    probably really shall she shes should since so some somebody someone something sorry still than thank
    thanks thankyou that thatd thatll thats the their them then there theres these they theyre this those
    though thx till to today tomorrow tonight too uh uhh uhm um umm ummm under unless until up us very wanna
    was wasnt we wed well were weve what whatever whats when whens where wheres whether which while who whom
    whos whose why with without wont would wouldnt yea yeah yep yes yesterday yet you youd youll your youre
    yours yourself youve yup
""")

# Everyday words that are unlikely names. They count as names only when capitals or a lead-in say so.
COMMON_WORDS = word_set("""
    able absolutely accept accepted account add address adios affirmative afraid afternoon agent agreed
    ahead ahoy ai alarm alcohol allergic allergies allergy almost aloha alone already alright altogether
    always amazing american angry animals anniversary annoying anonymous answer anytime appointment
    appreciate appreciated asian ask assistant availability available away awesome awful back bad balance
    bathroom beer begin better big birthday blah blank bonjour book booked booking bored bot breakfast
    brilliant bring british broken brother brunch buhbye business busy buy bye call called caller calling
    canadian cancel cancellation cancelled card care cash cats celiac certainly change cheap check checking
    cheers chinese ciao clock close closed closing coffee cold come coming complaint computer confirm
    confirmed confused construction continue control cool correct cost course cover crazy customer dad damn
    date daughter decline definitely delete deliver delivery describe dessert device different difficult
    dinner directions dog dogs dollars done down drink drinks driving dunno earlier early easy eat edit
    email emergency end english enough evening exactly excellent excited excuse exit expensive explain false
    family fantastic farewell fast faster father feel find fine finished fix flight food football forget
    forgot free friend friends fuck full fun funny game games get give glad gluten go goes going gone good
    goodbye goodnight got gotcha gracias grateful great greetings guess guest guests hang happy hard hate
    hear heard hell help helpful hiya hola hold home hot hotel hour hours howdy human hungry hurry husband
    idea idk important incorrect indeed indian indoor indoors info information inside interested interesting
    irish italian japanese jewish joke keep kidding kids kind know korean last late later leave like list
    listen location lol look looking lost louder lovely lunch machine make manager many matter mean meant
    menu merci message mexican mind minute minutes mistake modify mom moment money month more morning mother
    move movie movies music muslim mute nada name named names nay need needed needs negative nevermind new
    news next nice night nonsense number obviously online open opening operator option options order outdoor
    outdoors outside owner pardon parking partner party pass password pause pay people perfect person phone
    pick pickup place play pleasure plus positive possible prefer pressure prices private problem put
    question questions quick quickly quit quite rather read ready real receipt receptionist recommend refund
    regards remember remove repeat representative reschedule reserve reserved restart restroom resume review
    ridiculous right robot rude running said salutations same say saying sayonara score scores seat seating
    sec see seems send serious seriously service set shit show shut sick silly sing sir sister skip slow
    slower slowly softer song songs soon sounds spanish speak speaking specials spell spelled spelling spelt
    sports staff start status stop stuff stupid suggest suits supervisor support suppose sure surname sweet
    switch take takeaway talk taxi tell terrible test testing text thing things think thinking thirsty time
    timer times tired toodles total totally traffic transfer true try trying turn turtles understand unknown
    unsure update urgent use used useless usual valid vegan vegetarian voicemail volume wait waiting want
    wanted wants water way weather week weekend weird welcome whenever wherever whichever whoa whoops wife
    wifi wine wonderful wondering work working works worried worry wow write wrong yeap year yo
""")

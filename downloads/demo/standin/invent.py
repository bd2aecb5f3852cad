"""Made-up people, words, numbers and ids. Each is a pure function of a seed."""

import math
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from functools import lru_cache
from hashlib import blake2b

MASK = 2**64 - 1
FIRST_WORDS = (
    "amber", "brisk", "cosmic", "dusty", "early", "foggy", "gentle", "hidden", "indigo", "jolly",
    "little", "mellow", "north", "orange", "paper", "quiet", "rusty", "sunny", "tidy", "velvet",
)  # fmt: skip
SECOND_WORDS = (
    "otter", "baker", "comet", "fern", "heron", "kettle", "lantern", "maple", "noodle", "pixel",
    "robin", "sailor", "tinker", "walnut", "yarn", "badger", "cello",
)  # fmt: skip
REMARKS = (
    "This is the clearest explanation I have found.",
    "The part at 2:41 finally made it click for me.",
    "I tried this at the weekend and it worked first time!",
    "Could you do a follow-up for complete beginners?",
    "Who else is watching this instead of sleeping?",
    "I came for one tip and stayed for the whole thing.",
    "The music is a bit loud in the second half.",
    "My grandmother did it exactly this way.",
    "Not sure I agree with the last step, but the rest is solid.",
    "Three attempts so far, three different disasters 😅",
    "How long did this take from start to finish?",
    "Sent this to my whole family.",
    "The camera work keeps getting better.",
    "Notes for myself:\n1. Prepare everything first\n2. Don't rush\n3. Watch 7:15 again",
    '"It only takes five minutes" & other famous last words',
    "I wish I had seen this a year ago.",
    "Is there a cheaper way to get the same result?",
    "Thank you for leaving the mistakes in.",
    "Watching this again, and I still notice new details.",
)
AFTERTHOUGHTS = (
    *[""] * 6,
    " Thanks for sharing.",
    " Greetings from Lisbon!",
    " Subscribed.",
    " 👏👏",
    " More like this, please.",
    " ❤️",
    "\n\nI will report back once I have had time to try it properly, probably next month.",
)
REPLIES = (
    "Same here!",
    "Good point, I had not thought of that.",
    "It is explained at 4:10.",
    "That did not work for me, sadly.",
    "Thanks, this helped a lot 🙏",
    "I was about to write the same thing.",
    "It depends on what you start with.",
    "Any update on how it went?",
    "Give it another try. It gets easier.",
    "Ha, exactly 😂",
    "I see it differently, but fair enough.",
)

# A thread's id looks opaque, yet names its video and its place, so that none need be stored.
THREAD_ID = re.compile(r"Ugx([\w-]{8})([\w-]{8})4AaABAg", re.ASCII)
# Scrambled, so that sorting by id cannot pass for sorting by time.
MODULUS = 2**48
SCRAMBLE = 0x9E3779B97F4B
UNSCRAMBLE = pow(SCRAMBLE, -1, MODULUS)


def roll(seed: int, index: int) -> int:
    """Return 64 well-mixed bits, far more cheaply than by seeding a generator for each comment."""
    bits = (seed + index * 0x9E3779B97F4A7C15) & MASK
    bits = ((bits ^ bits >> 30) * 0xBF58476D1CE4E5B9) & MASK
    bits = ((bits ^ bits >> 27) * 0x94D049BB133111EB) & MASK
    return bits ^ bits >> 31


def reply_count(dice: int) -> int:
    """85% of threads have no replies, 12.5% have 1 to 5, and the rest a long tail up to 300."""
    rest, share = divmod(dice, 1000)
    if share < 850:
        return 0
    if share < 975:
        return 1 + min(rest % 5, rest // 5 % 5)
    return round(6 * math.pow(50, _fraction(rest) ** 2))


def likes(dice: int) -> int:
    return int((1 - _fraction(dice) * 0.9999) ** -1.1) - 1


def remark(dice: int) -> str:
    rest, choice = divmod(dice, len(REMARKS))
    return REMARKS[choice] + AFTERTHOUGHTS[rest % len(AFTERTHOUGHTS)]


def viewer(dice: int, crowd: int) -> tuple[str, str]:
    """Return a name and a channel id. A few in the crowd write far more than the others."""
    return _person(int(crowd * _fraction(dice) ** 2))


@lru_cache(maxsize=4096)
def _person(number: int) -> tuple[str, str]:
    rest, first = divmod(number, len(FIRST_WORDS))
    second = SECOND_WORDS[(rest + first) % len(SECOND_WORDS)]
    name = f"@{FIRST_WORDS[first]}{second}{rest // len(SECOND_WORDS) or ''}"
    return name, "" if number % 50 == 7 else f"UC{opaque(name, 22)}"


def opaque(source: str, length: int) -> str:
    return urlsafe_b64encode(blake2b(source.encode(), digest_size=33).digest())[:length].decode()


def _fraction(dice: int) -> float:
    return (dice & 0xFFFFF) / 0xFFFFF


def video_tag(video_id: str) -> str:
    return opaque(video_id, 8)


def thread_id(tag: str, index: int) -> str:
    place = urlsafe_b64encode(((index + 1) * SCRAMBLE % MODULUS).to_bytes(6)).decode()
    return f"Ugx{place}{tag}4AaABAg"


def reply_id(parent_id: str, number: int) -> str:
    return f"{parent_id}.{opaque(f'{parent_id}/{number}', 22)}"


def locate(id: str) -> tuple[str, int]:
    """Return the video's tag and the index in a thread's id. A foreign id gives no video's tag."""
    if match := THREAD_ID.fullmatch(id):
        return match[2], int.from_bytes(urlsafe_b64decode(match[1])) * UNSCRAMBLE % MODULUS - 1
    return "", 0

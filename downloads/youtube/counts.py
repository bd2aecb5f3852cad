"""How far YouTube may fall below its own counts, which include comments that it hides."""

# So many may be hidden anywhere: all of a small video's comments, or a few on a page.
HANDFUL = 5
# Captured responses lack at most a fifth of what they count. In small numbers, a share says little.
BELIEVABLE_SHARE = 1 / 4
BELIEVABLE_NUMBER = 10


def is_far_short(counted: int | None, given: int) -> bool:
    if counted is None:
        return False
    return counted - given > max(BELIEVABLE_NUMBER, counted * BELIEVABLE_SHARE)

"""What has been written, kept in shared memory, so that any process can judge its own reads."""

from multiprocessing.sharedctypes import RawArray


class Ledger:
    """A cell is one possible follow or like. Its only writer turns it on and off by turns."""

    def __init__(self, cells):
        self.begun = RawArray("l", cells)
        self.returned = RawArray("l", cells)

    def toggle(self, cell, turn_on, turn_off):
        self.begun[cell] += 1
        (turn_on if self.begun[cell] % 2 else turn_off)()
        self.returned[cell] += 1

    def is_stale(self, read, cells):
        """`read` says how many of the cells are on. One written meanwhile may count either way."""
        before = {cell: self.returned[cell] for cell in cells}
        value = read()
        settled = [writes for cell, writes in before.items() if self.begun[cell] == writes]
        least = sum(writes % 2 for writes in settled)
        return not least <= value <= least + len(cells) - len(settled)

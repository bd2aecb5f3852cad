"""Goes back to the texts of comments that a scan has found, for summaries and their lines."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from downloads.comments.matches import Hits, Matches, masks_of
from downloads.comments.mentions import Names
from downloads.comments.pseudonyms import Pseudonyms
from downloads.comments.scanning import matching, term
from downloads.comments.stored_blocks import blocks_of
from downloads.models import Video
from downloads.search import blocks, contacts, lines, masks, moments
from downloads.search.lines import By
from downloads.search.masks import Mask
from downloads.search.query import Query

Having = Mapping[str, Container[int]]  # The comments that have each label, by its title.


@dataclass(frozen=True)
class Passage:
    """The matches in one block, with their texts."""

    hits: Hits
    texts: blocks.Texts
    video: Video
    pseudonyms: Pseudonyms | None
    names: Names

    @cached_property
    def _stored(self) -> list[str]:
        return self.texts.listed()

    def shown(self, mask: Mask = masks.ALL) -> Iterator[tuple[int, str]]:
        """Yield the place and the folded text of some matches, with any pseudonyms in it."""
        return zip(masks.pick(count(), self.hits.mask & mask), self.listed(mask), strict=True)

    def listed(self, mask: Mask = masks.ALL) -> list[str]:
        mask, key = mask & self.hits.mask, self.pseudonyms
        texts = masks.pick(self._stored, mask) if mask else ()
        return [key.folded_text(each, self.names) for each in texts] if key else list(texts)

    def holding(self, sign: str) -> Mask:
        """Tell which texts may show a sign. No pseudonym has any."""
        return self.texts.holding(term(sign))

    def beyond_ascii(self) -> Mask:
        return ~masks.of(map(str.isascii, self._stored))

    def matching(self, query: Query) -> Mask:
        return self.hits.mask & matching(query, self.texts, self.pseudonyms, self.names)

    def sites(self) -> Iterator[tuple[int, set[str]]]:
        linking = self.shown(self.hits.block.flagged(blocks.CONTACT_IN_TEXT))
        return ((place, contacts.sites(text)) for place, text in linking)

    def seconds(self) -> Iterator[tuple[int, set[int]]]:
        timed, length = self.shown(self.holding(":")), self.video.length_seconds
        return ((place, moments.seconds_in(text, length)) for place, text in timed)

    def meeting(self, condition: lines.Condition, having: Having) -> Mask:
        block, value = self.hits.block, condition.value
        match condition.by:
            case By.SEARCH:
                return self.matching(value)
            case By.TEXT | By.AUTHOR:
                keys = set(block[condition.by])
                return block.with_any(
                    condition.by, [e for e in keys if code_of(e, self.pseudonyms) == value]
                )
            case By.SITE:
                return masks.at(place for place, sites in self.sites() if value in sites)
            case By.MOMENT:
                return masks.at(
                    at for at, found in self.seconds() if any(e in value for e in found)
                )
            case By.TIME:
                period = range(*(int(each.timestamp()) for each in value))
                return block.with_any("published_at", period)
            case By.VIDEO:
                return masks.ALL if value == self.video.youtube_id else 0
            case By.COMMENT:
                return block.with_any("id", [value])
            case By.LABEL:
                return block.with_any("label_key", having[value])
            case By.SAMPLE:
                return masks.ALL


def code_of(key: int, pseudonyms: Pseudonyms | None) -> str:
    return pseudonyms.code_of(key) if pseudonyms else f"{key % 2**64:016x}"


def passages(
    found: Iterable[Hits], videos: Mapping[int, Video], pseudonyms: Pseudonyms | None, names: Names
) -> Iterator[Passage]:
    wanted = list(found)
    mask_of = masks_of(wanted)
    for pk, (block, _, texts) in blocks_of(list(dict.fromkeys(e.snapshot_id for e in wanted))):
        if mask := mask_of(block):
            yield Passage(Hits(pk, block, mask), texts, videos[pk], pseudonyms, names)


def of_line(conditions: list[lines.Condition], found: Iterable[Passage], having: Having) -> Matches:
    passing = []
    for passage in found:
        mask = passage.hits.mask
        for each in conditions:
            mask = mask and mask & passage.meeting(each, having)
        if mask:
            passing.append(passage.hits._replace(mask=mask))
    return Matches(passing)

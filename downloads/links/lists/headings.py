"""What a column's heading says that it holds."""

import re
from enum import Enum, auto
from typing import NamedTuple

from downloads.links.addresses import Kind
from downloads.links.meter import Meter, Steps


class Form(Enum):
    ID = auto()
    LINK = auto()
    TITLE = auto()  # It is never an id, but in a workbook it may carry the link.


class Heading(NamedTuple):
    """“Video id” has both parts. “Video” and “Link” have one each."""

    kind: Kind | None
    form: Form | None

    @property
    def is_full(self) -> bool:
        return bool(self.kind and self.form) and self.form != Form.TITLE


NO_HEADING = Heading(None, None)


# Google Takeout and spreadsheets write headings in the person's language.
_KINDS = {
    Kind.VIDEO: "v[ií]d[eé]os?|vid|wideo|filmu?|视频|視頻|影片|動画|동영상|영상|видео|відео",
    Kind.PLAYLIST: (
        "playlist[sy]?|listadereproducci[oó]n|listedelecture|播放列表|播放清單|再生リスト|재생목록"
        "|плейлиста?"
    ),
    Kind.CHANNEL: (
        "channels?|kan[aá]a?l[ue]?|kanału?|cha[iî]nes?|canale?|频道|頻道|チャンネル|채널|канал[ау]?"
    ),
}
_FORMS = {
    Form.ID: "(?:display)?ids?|identifiant|identyfikator|编号|編號|идентификатор|ідентифікатор",
    Form.LINK: (
        "(?:webpage|title|watch|source|hyper|perma)?(?:ur[li]|link)s?|handles?|pages?|lien|enlace"
        "|链接|連結|网址|網址|地址|リンク|링크|ссылка"
    ),
    Form.TITLE: "titles?|titel|titre|t[ií]tulo|标题|標題|タイトル|제목|название",
}
_KIND, _FORM = (
    "|".join(f"(?P<{key.name}>{words})" for key, words in each.items()) for each in (_KINDS, _FORMS)
)
_OF = "(?:of|ofthe|to|tothe|de|dela|del|della|do|da|du|の|的|на)?"
_SITE = "(?P<site>youtube|yt)?"
_ORDERS = [
    re.compile(f"{_SITE}(?:{_KIND})?{_OF}(?:{_FORM})?"),
    re.compile(f"(?:{_FORM}){_OF}{_SITE}(?:{_KIND})?"),
]
# As in “Link (optional)”, “Video link 2” and “contentDetails.videoId”.
_NO_PART_OF_IT = re.compile(r"[(（].*|(?<=[ .])\d\d?\Z|\A[\w.]+\.(?=[a-z]+Id\Z)|[\W_]")
_LONGEST = 50
_FORM_WORD = re.compile("|".join(_FORMS.values()))
_KIND_WORD = re.compile("|".join([*_KINDS.values(), "youtube", "yt"]))


def is_full_heading(text: str, meter: Meter) -> bool:
    """A quick test comes first, which spares most cells the full parsing."""
    letters = text.lower() if len(text) < _LONGEST else ""
    if not (_FORM_WORD.search(letters) and _KIND_WORD.search(letters)):
        return False
    meter.spend(Steps.TEXT)
    return parse_heading(text).is_full


def parse_heading(text: str) -> Heading:
    letters = _NO_PART_OF_IT.sub("", text).lower() if len(text) < _LONGEST else ""
    for match in filter(None, (each.fullmatch(letters) for each in _ORDERS)):
        kind = next((each for each in _KINDS if match[each.name]), None)
        form = next((each for each in _FORMS if match[each.name]), None)
        if match["site"] and form == Form.ID:  # A “YouTube id” is a video's.
            kind = kind or Kind.VIDEO
        if kind or form or match["site"]:
            return Heading(kind, form if kind or form else Form.LINK)  # “YouTube” heads links.
    return NO_HEADING

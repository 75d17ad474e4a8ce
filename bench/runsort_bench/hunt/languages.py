"""Makes up words from the letters of twenty languages.  As a program, lists their libc locales."""

# ruff: noqa: RUF001

import random
import unicodedata
from dataclasses import dataclass
from functools import cache

VOCABULARY_SIZE = 2048


@dataclass(frozen=True)
class Language:
    """The parts of a syllable, commonest first.  A "-" in a vowel is the place of its onset."""

    locale: str
    onsets: str
    vowels: str = "-"
    codas: str = ""
    space: str = " "

    def syllable(self, rng: random.Random) -> str:
        onset, vowel = pick(rng, self.onsets), pick(rng, self.vowels)
        coda = pick(rng, self.codas) if self.codas and rng.random() < 0.4 else ""
        if "-" in vowel:
            return vowel.replace("-", onset) + coda
        return (onset if rng.random() < 0.9 else "") + vowel + coda

    def word(self, rng: random.Random) -> str:
        syllables = (self.syllable(rng) for _ in range(rng.randint(1, 3)))
        return unicodedata.normalize("NFC", "".join(syllables))


letters = cache(str.split)


def pick(rng: random.Random, choices: str) -> str:
    """Favours the earlier ones."""
    found = letters(choices)
    return found[int(len(found) * rng.random() ** 1.5)]


def span(first: int, last: int) -> str:
    return " ".join(map(chr, range(first, last + 1)))


def ideographs(encoding: str, rows: int) -> str:
    """The everyday characters, which both national standards put from their 16th row on."""
    codes = (bytes([0xB0 + row, cell]) for cell in range(0xA1, 0xFF) for row in range(rows))
    return " ".join(code.decode(encoding) for code in codes)


# fmt: off
LANGUAGES = {
    "English": Language(
        "en_US", "t s r n l d m c p b h w f g th st ch sh tr br v k y wh j qu z",
        "e a i o u ea ou ee oo ai y", "n s t r d l ng ck nd x 's"),
    "German": Language(
        "de_DE", "d s b g w m l h r n t f k sch st z v p pf sp j qu",
        "e a i u o ei ie au ü ä ö eu äu", "n r t s ch l ng ß ss ck tz"),
    "French": Language(
        "fr_CA", "l d r s t p m c n v f b ch g qu j pr tr gn ç l' h",
        "e a i é o ou u ai è eau oi ê â ô î û œ ë ï", "n s r t l m x"),
    "Spanish": Language(
        "es_ES", "d c l s r t m n p b g v ll ch ñ f h j qu rr z y",
        "a e o i u ue ia ó í á é ú ü", "s n r l z d"),
    "Czech": Language(
        "cs_CZ", "n s t v l k p d m r ch z j h b c č ř š ž st př ň ť ď f",
        "o e a i í á u ě y ý é ou ů ú ó", "l m k t ch n c š ž"),
    "Hungarian": Language(
        "hu_HU", "t l k m n sz r h v gy b cs s f ny z d j g p zs ty ly c dz dzs",
        "e a o i á é ö u ő ó ü í ú ű", "t k n l s r sz gy ssz nny ccs ggy lly tty"),
    "Polish": Language(
        "pl_PL", "n w p s k m t d r z ł cz sz rz ch c j b l g dz ż ś ź dż dź",
        "a o e i ie y u ę ą ó", "m k w j ł ć ń ch ść"),
    "Croatian": Language(
        "hr_HR", "n s t r j k v p m d l nj lj z g b č š c ž ć h dž đ f",
        "a i o e u ije", "m n k j ć r nj lj"),
    "Danish": Language(
        "da_DK", "d s t f h m l b k v r g n p sk st j hv",
        "e a i o u å æ ø aa y é", "r n t d g l ng rd"),
    "Turkish": Language(
        "tr_TR", "l r k d n m y b s t g ç ş h v c z p f j",
        "a e i ı u o ü ö â", "n r k l m ş z ğ t"),
    "Vietnamese": Language(
        "vi_VN", "t c đ n th l v h m ng nh tr ch b kh s ph d gi qu r x ngh",
        "a à á i ô ư ạ ế ả ộ ó ớ ì ề ệ ấ ờ ủ ố â ê ă ơ ữ ự ậ ắ ị ọ ú ỗ ẽ ỹ ươ iê",
        "n ng c t nh m i u ch p"),
    "Russian": Language(
        "ru_RU", "н т с р в л к м д п з б г ч ст пр х ж ш ц щ ф",
        "о е а и у я ы ю ё э", "й н в м л т ть ль х съ"),
    "Greek": Language(
        "el_GR", "τ ν κ π ρ σ μ λ δ γ χ θ φ β στ μπ ντ ξ ζ ψ",
        "α ο ι ε η ά ί έ ό ου ω ή υ αι ει ύ ώ ϊ", "ς ν ρ"),
    "Arabic": Language(
        "ar_EG", "ال ل م ن ر ت ب ع د س ف ه ك ق أ ح ج ش ط ص خ إ ز ث ض ذ غ ظ آ",
        "- -ا -ي -و -َ -ِ -ُ", "ة ن ل ر ى ء ئ"),
    "Hebrew": Language(
        "he_IL", "ה ל מ ר ב ת ש א נ ע ד ח ק כ פ ס ג ט צ ז",
        "- -ו -י -ָ -ִ", "ם ת ן ה ך ף ץ"),
    "Hindi": Language(
        "hi_IN", "क र स न ह म त प ल य व द ज ब ग श च भ ट थ ध ख प्र क्ष त्र ज्ञ ड़ ज़ फ ष ण छ घ",
        "- -ा -े -ि -ी -ो -ु -ू -ै -ौ -ृ अ- आ- उ- इ-", "ं र न ँ ः"),
    "Thai": Language(
        "th_TH", "น ร ก ม ง ว ท ส ล ต ค ด บ ป ห อ พ จ ช ข ย ผ ถ ซ ศ ภ ฟ ธ ฉ ญ",
        "-า เ- -ั แ- -ี -่า ไ- -ิ โ- -ุ ใ- -้า -ู เ-ีย -ำ -ะ เ-า -ื เ-ื่อ -ึ", "น ง ก ม ย ด บ ว", space=""),
    "Japanese": Language(
        "ja_JP", f"{span(0x3042, 0x3093)} {span(0x30A2, 0x30F3)} {ideographs('euc_jp', 2)}",
        codas="ん ー っ ょ ン ッ 々", space=""),
    "Korean": Language("ko_KR", span(0x1100, 0x1112),
        " ".join(f"-{vowel}" for vowel in letters(span(0x1161, 0x1175))), span(0x11A8, 0x11C2)),
    "Chinese": Language("zh_CN", ideographs("gb2312", 39), space=""),
}
# fmt: on


@cache
def vocabulary(name: str) -> list[str]:
    """Distinct words, the same in every workload."""
    rng = random.Random(name)
    words: dict[str, None] = {}
    while len(words) < VOCABULARY_SIZE:
        words[LANGUAGES[name].word(rng)] = None
    return list(words)


if __name__ == "__main__":
    print(*(language.locale for language in LANGUAGES.values()), sep="\n")

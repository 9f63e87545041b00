package locale

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/clipperhouse/uax29/v2/sentences"
	"github.com/clipperhouse/uax29/v2/words"
)

// A Segmenter is Intl.Segmenter.
type Segmenter struct {
	locale      *locale
	granularity string
}

// NewSegmenter reads a request.
func NewSegmenter(q Request) (*Segmenter, error) {
	r := q.read()
	s := &Segmenter{r.locale, r.choice("granularity", "grapheme", "word", "sentence")}
	if s.granularity == "sentence" && s.locale.language == "el" {
		r.fail(unsupported("Greek sentences are not supported; split the text with a regular expression"))
	}
	return s, r.failure()
}

// Settings gives what resolvedOptions does.
func (s *Segmenter) Settings() ([]Setting, error) {
	return []Setting{{"locale", s.locale.fullTag}, {"granularity", s.granularity}}, nil
}

// FindsWords reports whether the segments are words, and what lies between them.
func (s *Segmenter) FindsWords() bool { return s.granularity == "word" }

// Cost gives the work that [Segmenter.Ends] does. The rules for sentences look back over a whole run
// of spaces and signs from each place in it.
func (s *Segmenter) Cost(text string) int {
	cost := len(text)
	if s.granularity == "sentence" {
		for run := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == '\n' || unicode.In(c, unicode.Ll, unicode.Lu, unicode.Lo, unicode.Nd) }) {
			cost += len(run) * len(run) / 16
		}
	}
	return cost
}

// Ends gives the offset in bytes at which each segment of text ends. The text must be valid UTF-8.
func (s *Segmenter) Ends(text string) (ends []int, _ error) {
	var segments interface {
		Next() bool
		Value() string
		End() int
	}
	switch s.granularity {
	case "grapheme":
		segments = graphemes.FromString(text)
	case "word":
		segments = words.FromString(text)
	default:
		segments = sentences.FromString(text)
	}
	for segments.Next() {
		if s.FindsWords() && needsDictionary(segments.Value()) {
			return nil, unsupported("finding the words of Chinese, Japanese, Korean or Southeast Asian text is not supported; Korean can be split at spaces; of the others, count the graphemes, and do not call those words")
		}
		ends = append(ends, segments.End())
	}
	return ends, nil
}

// needsDictionary reports whether ICU leaves Unicode's rules for words somewhere in text.
func needsDictionary(text string) bool {
	return strings.ContainsFunc(text, func(c rune) bool {
		kanaMark := 0x3031 <= c && c <= 0x3035 || 0x309b <= c && c <= 0x30a0 || c == 'ー' || c == 'ｰ' || c == 0xff9e || c == 0xff9f
		return c >= 0xe00 && (kanaMark || unicode.In(c, unicode.Han, unicode.Ideographic, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
			unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tai_Le, unicode.New_Tai_Lue, unicode.Tai_Tham, unicode.Tai_Viet, unicode.Ahom))
	})
}

// IsWordLike reports whether a segment is a word or a number. In ICU its last character decides.
func IsWordLike(segment string) bool {
	base := strings.TrimRightFunc(segment, isAttached)
	last, size := utf8.DecodeLastRuneInString(base)
	if last == '\u202f' || unicode.Is(unicode.Pc, last) { // A connector counts only if it joins something, and is bare.
		return len(base) > size && base == segment
	}
	return unicode.In(last, unicode.L, unicode.Nd, unicode.Nl, unicode.Other_Alphabetic) || last == '\'' && len(base) > size
}

// isAttached reports whether c belongs to the character before it: a mark, a format character or a skin tone.
func isAttached(c rune) bool {
	return unicode.In(c, unicode.M, unicode.Cf) || 0x1f3fb <= c && c <= 0x1f3ff
}

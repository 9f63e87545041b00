package observed

import (
	"math/bits"
	"slices"
	"strings"
	"sync"
)

// Nothing in the form of { ann: 1, bob: 2 } tells it from { width: 1, height: 2 }. Only its words do.

// fieldWords are common in the names of fields, and rare as the name of a person or a place.
var fieldWords = sync.OnceValue(func() []string {
	return slices.Sorted(strings.FieldsSeq(`
		access account action active added address affected after age agent alert all allowed amount answer api app args
		article asset assignee at attachment attribute author available average balance base before block board body branch
		bucket build by byte calendar can card category change channel child children choice city class client closed code
		color column comment commit company complete completed config contact content context conversation cost count country
		created currency current cursor customer data database date day default deleted depth description detail diff
		directory doc document domain done draft due duration edge element email enabled end entity entry error event exists
		exit expense failed feature field file filter first flag folder format found from full group has hash head header
		height history hit host hour href html id image in index info input inserted invoice is issue item job key kind label
		language last lat latitude left length level limit line link list lng location log login lon longitude match max
		member message meta metadata method metric mime min minute mode model modified month more name new next node note
		notification number object observation offset ok old open option order out output owner page param parent path
		payload payment people percent permission phone plan position post prev previous price priority product profile
		progress project property qty quantity query range rate reason record ref region relation remaining removed repo
		report repository request resource response result review right role root row rule run schema score second sent
		service session setting sha size sku slug snippet source start stat state status stderr stdout step street subject
		success sum summary table tag target task team temperature text thread ticket time timestamp timezone title to token
		tool top topic total transaction tree ts type unit updated uri url usage user username uuid valid value version
		warning week weight width x y year z zip zone`))
})

// nouns name fields too, but beside a rare word they often name data, as in tenant_acme.
var nouns = sync.OnceValue(func() []string {
	return strings.Fields(`
		activity application appointment approval audience backup batch booking budget campaign candidate capacity cart
		certificate charge check click cluster container contract conversion coupon course credential credit deal debit
		deployment destination device discount display dispute downtime employee environment estimate execution export fee
		function identifier impression incident instance integration inventory invitation lead listing meeting membership
		monitor offer operation organization package pipeline playlist policy production quota quote rating reaction receipt
		recipient reference refund registration release reminder reservation revision sale schedule scope secret section
		sender server shipment shipping signature slot snapshot spec staging store submission subscription subtotal tax
		template tenant track tracking transfer trigger upload variant vendor video view volume webhook workflow workspace`)
})

// soundsLikeField reports whether a name has one of the fieldWords or of the known words in it, or the plural of one, or is made of nouns alone.
func soundsLikeField(name string, known []string) bool {
	if common, _ := countWords(name, known); common > 0 {
		return true
	}
	common, all := countWords(name, nouns())
	return common == all
}

// hasRareWord reports whether any word in the name of a field is not common among fields.
func hasRareWord(f Field) bool {
	common, all := countWords(f.Name, nil)
	return common < all
}

// countWords counts those of a name, and how many of them are common among fields or known.
func countWords(name string, known []string) (common, all int) {
	isCommon := func(stem string) bool {
		_, found := slices.BinarySearch(fieldWords(), stem)
		return found || slices.Contains(known, stem)
	}
	start := 0
	for i := 1; i <= len(name); i++ {
		if i < len(name) && (isLower(name[i]) || 'A' <= name[i] && name[i] <= 'Z' && !isLower(name[i-1])) {
			continue
		}
		word := strings.ToLower(strings.TrimLeft(name[start:i], "_$"))
		if all++; isCommon(word) || isCommon(strings.TrimSuffix(word, "s")) || isCommon(strings.TrimSuffix(word, "es")) || isCommon(strings.TrimSuffix(word, "ies")+"y") {
			common++
		}
		start = i
	}
	return common, all
}

// keysMayBeData reports whether a record could as well be a small dictionary: its values have one type, and most
// of its keys are unusual for fields. A list under one plural, as in { parcels: [] }, is taken for a field.
func keysMayBeData(fields []Field, known []string) bool {
	usual, kinds := 0, Kind(0)
	for _, f := range fields {
		kinds |= f.Shape.kinds &^ Null
		if soundsLikeField(f.Name, known) || f.Shape.kinds == List && strings.HasSuffix(f.Name, "s") {
			usual++
		}
	}
	return bits.OnesCount8(uint8(kinds)) <= 1 && 2*usual < len(fields)
}

// withheld gives the shape without the names that are still in doubt. Unlike a dictionary, such an object
// can gain fields from a later sample.
func (s *Shape) withheld() *Shape {
	switch {
	case s == nil || s.kinds&(Object|List) == 0:
		return s
	case s.doubtful:
		return &Shape{kinds: s.kinds, others: s.others, items: s.items.withheld(), unnamed: true}
	}
	return s.mapParts((*Shape).withheld)
}

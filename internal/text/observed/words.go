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
		access account action active activity added address affected after age agent alert all allowed amount answer api app
		application appointment approval args article asset assignee at attachment attribute audience author available average
		backup balance base batch before block board body booking branch bucket budget build by byte calendar campaign can
		candidate capacity card cart category certificate change channel charge check child children choice city class click
		client closed cluster code color column comment commit company complete completed config contact container content
		context contract conversation conversion cost count country coupon course created credential credit currency current
		cursor customer data database date day deal debit default deleted deployment depth description destination detail
		device diff directory discount display dispute doc document domain done downtime draft due duration edge element email
		employee enabled end entity entry environment error estimate event execution exists exit expense export failed feature
		fee field file filter first flag folder format found from full function grant group has hash head header height
		history hit host hour href html id identifier image impression in incident index info input inserted instance
		integration inventory invitation invoice is issue item job key kind label language last lat latitude lead left length
		level limit line link list listing lng location log login lon longitude match max meeting member membership message
		meta metadata method metric mime min minute mode model modified monitor month more name new next node note
		notification number object observation offer offset ok old open operation option order organization out output owner
		package page param parent path payload payment people percent permission phone pipeline plan playlist policy position
		post prev previous price priority product production profile progress project property qty quantity query quota quote
		range rate rating reaction reason receipt recipient record ref reference refund region registration relation release
		remaining reminder removed repo report repository request reservation resource response result review revision right
		role root row rule run sale schedule schema scope score second secret section sender sent server service session
		setting sha shipment shipping signature size sku slot slug snapshot snippet source spec staging start stat state
		status stderr stdout step store street subject submission subscription subtotal success sum summary table tag target
		task tax team temperature template tenant text thread ticket time timestamp timezone title to token tool top topic
		total track tracking transaction transfer tree trigger ts type unit updated upload uri url usage user username uuid
		valid value variant vendor version video view volume warning webhook week weight width workflow workspace x y year z
		zip zone`))
})

// soundsLikeField reports whether a name has one of the fieldWords or of the known words in it, or the plural of one.
func soundsLikeField(name string, known []string) bool {
	common, _ := countWords(name, known)
	return common > 0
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
	shown := *s
	shown.items, shown.values, shown.fields = s.items.withheld(), s.values.withheld(), slices.Clone(s.fields)
	for i, f := range shown.fields {
		shown.fields[i].Shape = f.Shape.withheld()
	}
	return &shown
}

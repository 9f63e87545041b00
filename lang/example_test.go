package lang_test

import (
	"fmt"

	"github.com/callplan/callplan/lang"
)

func ExampleCompile() {
	valid, _ := lang.Compile("const large = input.sizes.filter(n => n > 10);\nreturn large.length;", lang.Options{})
	fmt.Println(valid.Plan().Steps[0].Let)

	_, err := lang.Compile("const sizes = [];\nreturn size.length;", lang.Options{})
	fmt.Println(err)
	// Output:
	// filter(input.sizes, # > 10)
	// 2:8 unknown-name: nothing is named "size"; did you mean "sizes"?
}

package mistakes

import (
	"github.com/callplan/callplan/plan/typed"
	"github.com/callplan/callplan/tool"
)

type mail struct{ To string }

type page struct{ Size int }

func to(m *mail) *string { return &m.To }

func mistakes(b *typed.Builder, send tool.Typed[mail, bool], fetch tool.Typed[page, page]) {
	typed.Call(b, send, mail{}, typed.Set(to, typed.Const("a")))
	typed.Call(b, fetch, mail{})                                  // wrong tool
	typed.Call(b, send, mail{Cc: "a"})                            // wrong argument
	typed.Call(b, send, mail{}, typed.Set(to, typed.Const(1)))    // wrong type
	typed.Call(b, fetch, page{}, typed.Set(to, typed.Const("a"))) // wrong tool's argument
	typed.Field(typed.Call(b, fetch, page{}), to)                 // wrong field
}

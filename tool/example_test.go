package tool_test

import (
	"context"
	"fmt"
	"log"

	"github.com/callplan/callplan/tool"
)

func Example() {
	type query struct {
		City string `json:"city"`
		Days *int   `json:"days"`
	}
	forecast := tool.Func("weather.get-forecast", "Gives the highs of the next days.",
		func(_ context.Context, q query) ([]float64, error) { return []float64{21.5, 19}, nil })
	forecast.Hints = &tool.Hints{ReadOnly: true}

	set, err := tool.NewSet(forecast.Tool)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Card("weather.get_forecast"))
	fmt.Println(set.Check("weather.get_forecast", []byte(`{"city": 7}`)))
	fmt.Println(set.Hint("weather.getForecast"))
	// Output:
	// /** Gives the highs of the next days. */
	// weather.get_forecast(args: { city: string; days?: number | null }): Promise<number[]>
	// the argument city must be a string, not 7
	// did you mean weather.get_forecast?
}

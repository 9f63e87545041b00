package config

import (
	"strings"

	"github.com/callplan/callplan/webhook"
)

// A Webhook is where a store's events go.
type Webhook struct {
	webhook.Sender
	// Fault says why it cannot be used, such as a variable that is not set. Only a command that sends needs to know.
	Fault error
}

// Subscriber names the webhook's place among the events. It leaves out the URL's query, so that a new token
// there does not bring every event again.
func (w *Webhook) Subscriber() string {
	address, _, _ := strings.Cut(w.URL, "?")
	return "webhook " + address
}

func (c *Config) readWebhook(v value, vars *variables) {
	var fields struct {
		URL    string `json:"url"`
		Secret string `json:"secret"`
	}
	if !v.decode(&fields) {
		return
	}
	if fields.URL == "" || fields.Secret == "" {
		v.fault(`webhook needs a "url" and a "secret"`)
		return
	}
	w := &Webhook{}
	if w.URL, w.Fault = vars.expand(fields.URL); w.Fault == nil {
		w.Secret, w.Fault = vars.expand(fields.Secret)
	}
	if c.Webhook = w; w.Fault == nil {
		w.Fault = w.Check()
	}
}

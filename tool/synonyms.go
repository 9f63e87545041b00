package tool

import (
	"strings"
	"sync"

	"github.com/callplan/callplan/internal/lists"
)

// synonymGroups lists words that tools and people use for one thing, a group on each line. A word
// may be in several groups. Two words that are joined by "_" count where they follow each other.
const synonymGroups = `
create add new make generate insert build
create open submit file raise
get read fetch retrieve load obtain view show display
list enumerate browse show
search find lookup look_up query locate google research
update edit modify change set patch replace
delete remove erase drop destroy trash purge
write save store persist export
run execute exec invoke evaluate
run query
start launch begin
run start launch spawn
stop kill terminate cancel abort
close resolve
send post publish notify
reply respond answer comment
move rename
copy duplicate clone
convert transform
extract parse scrape crawl
check verify validate
calculate compute calculator math arithmetic
analyze analyse analysis inspect
compare diff
merge combine
download fetch
upload attach
navigate visit go_to open
click press tap
type fill enter
draw plot render visualize
summary summarize overview
folder directory dir
file document
doc docs documentation document manual
image picture photo img
screenshot screen_capture snapshot
chart graph plot diagram
video movie clip
audio sound voice speech
mail email e_mail inbox
message chat dm
issue ticket bug
task todo to_do
pr pull_request merge_request
repo repository
sql database db
sql query
row record entry
spreadsheet sheet excel xlsx workbook
slide presentation powerpoint ppt pptx deck
markdown md
word docx
encyclopedia wikipedia wiki
url link address uri
web website webpage web_page site internet online
calendar event meeting appointment schedule
user person people member account contact
customer client
organization org company
info information detail metadata
config configuration setting preference
label tag
note memo
memory remember recall
shell terminal command bash
command process program
package library module dependency
paper article publication
news headline article
weather forecast rain snow temperature
location place coordinate geocode
route direction
price cost quote
income revenue profit earnings
currency exchange_rate forex
recipe cook meal dish
transcript subtitle caption
history log
stock share ticker equity
crypto cryptocurrency coin
time date clock
latest recent newest
trending popular hot top
login sign_in log_in authenticate
k8s kubernetes
js javascript
`

// synonyms gives the other terms of a term's groups.
var synonyms = sync.OnceValue(func() map[string][]string {
	all := map[string][]string{}
	for line := range strings.Lines(synonymGroups) {
		group := lists.Map(strings.Fields(line), func(entry string) string {
			return strings.Join(lists.Map(strings.Split(entry, "_"), stem), " ")
		})
		for _, term := range group {
			for _, other := range group {
				if other != term {
					all[term] = append(all[term], other)
				}
			}
		}
	}
	return all
})

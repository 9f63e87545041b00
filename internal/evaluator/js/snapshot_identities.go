package js

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"strconv"
)

// An objectID names one object in every snapshot that holds it. origin names the snapshot that held it first.
type objectID struct {
	origin string
	n      int
}

// Identities ties objects to their ids, so that what several snapshots hold is restored as one object.
// The zero value knows none.
//
// Its snapshots end in "ids":[origin, n, count, …]. Each three give the next count objects the ids from n on, of the
// origin at that index in a list that is kept beside the snapshot. The objects come in the order of their numbers, with
// the buffer of a view that was written as its bytes straight after that view.
type Identities struct {
	objects map[objectID]Value
	// ids is the reverse of objects. It is nil until a snapshot needs it.
	ids map[Value]objectID
}

// identitySize is about what one object takes in [Identities].
const identitySize = 48

// Trace implements [Holder]. An object that a script has let go of may still be in a snapshot that it did not read.
func (k *Identities) Trace(t *Tracer) {
	t.Count(identitySize * len(k.objects))
	for _, v := range k.objects {
		t.Add(v)
	}
}

// Clone gives a copy that has the same objects, and does not share what is added later.
func (k *Identities) Clone() *Identities {
	return &Identities{maps.Clone(k.objects), maps.Clone(k.ids)}
}

func (k *Identities) add(id objectID, v Value) {
	if k.objects == nil {
		k.objects = map[objectID]Value{}
	}
	if k.objects[id] = v; k.ids != nil {
		k.ids[v] = id
	}
}

// Restore is [Realm.Restore], but it takes each object that k knows as it is now, and not as the snapshot has it.
// origins is what [Identities.Snapshot] gave. Without them, the value shares nothing.
func (k *Identities) Restore(r *Realm, data []byte, origins []string) (Value, error) {
	return (&snapshotReader{r: r, known: k, origins: origins}).restore(data)
}

// Snapshot is [Snapshot] with the ids of the objects, which do not count against limit. One that has no id gets one
// of origin, which no other snapshot may have used. A value that is restored and not changed gives the same data and origins again.
func (k *Identities) Snapshot(ctx context.Context, v Value, limit int, origin string) (data []byte, origins []string, err error) {
	data, objects, err := snapshot(ctx, v, limit)
	if data == nil || len(objects) == 0 {
		return data, nil, err
	}
	if k.ids == nil {
		k.ids = make(map[Value]objectID, len(k.objects)+len(objects))
		for id, object := range k.objects {
			k.ids[object] = id
		}
	}
	var spans []idSpan
	indexes, fresh := map[string]int{}, 0
	for _, object := range objects {
		id, known := k.ids[object]
		if !known {
			id, fresh = objectID{origin, fresh}, fresh+1
			k.add(id, object)
		}
		index, listed := indexes[id.origin]
		if !listed {
			index, indexes[id.origin], origins = len(origins), len(origins), append(origins, id.origin)
		}
		if last := len(spans) - 1; last >= 0 && spans[last].origin == index && spans[last].n+spans[last].count == id.n {
			spans[last].count++
		} else {
			spans = append(spans, idSpan{index, id.n, 1})
		}
	}
	data = append(data[:len(data)-len("}")], idsKey...)
	for _, span := range spans {
		for _, number := range [...]int{span.origin, span.n, span.count} {
			data = append(strconv.AppendInt(data, int64(number), 10), ',')
		}
	}
	return append(data[:len(data)-len(",")], "]}"...), origins, err
}

const idsKey = `,"ids":[`

// NewOrigin gives the origin for the snapshot that a run takes under a name.
func NewOrigin(run, name string) string {
	sum := sha256.Sum256([]byte(run + "\n" + name))
	return base64.RawURLEncoding.EncodeToString(sum[:9])
}

// SameButForIDs reports whether two snapshots are of equal values.
func SameButForIDs(a, b []byte) bool { return bytes.Equal(beforeIDs(a), beforeIDs(b)) }

func beforeIDs(snapshot []byte) []byte {
	open := bytes.TrimSuffix(snapshot, []byte("}"))
	if list, closed := bytes.CutSuffix(open, []byte("]")); closed {
		if before, found := bytes.CutSuffix(bytes.TrimRight(list, "0123456789,"), []byte(idsKey)); found {
			return before
		}
	}
	return open
}

// An idSpan is the ids of count objects in a row.
type idSpan struct{ origin, n, count int }

// nextID gives the id of the next object, or the zero id if the snapshot shares nothing.
func (s *snapshotReader) nextID() objectID {
	if s.ids == nil {
		return objectID{}
	}
	if s.span.count == 0 {
		o := operands{s, "ids", s.ids}
		origin, n, count := operand[float64](&o), operand[float64](&o), operand[float64](&o)
		o.check(origin >= 0 && origin < float64(len(s.origins)) && n >= 0 && count >= 1 && n+count < 1<<31)
		s.span, s.ids = idSpan{int(origin), int(n), int(count)}, s.ids[3:]
	}
	s.span.n, s.span.count = s.span.n+1, s.span.count-1
	return objectID{s.origins[s.span.origin], s.span.n - 1}
}

// identify gives the object that has the id, which is v unless an earlier snapshot held it.
func (s *snapshotReader) identify(id objectID, v Value) Value {
	if id == (objectID{}) {
		return v
	}
	if earlier, ok := s.known.objects[id]; ok {
		return earlier
	}
	s.r.Alloc(identitySize)
	s.known.add(id, v)
	return v
}

package verdict_test

import (
	"testing"

	"github.com/callplan/callplan/internal/text/verdict"
)

func TestMayHaveFailed(t *testing.T) {
	for answer, want := range map[string]bool{
		`{"ok": false}`:                                                true,
		`{"paid": false}`:                                              true,
		`{"data": {"success": false}}`:                                 true,
		`{"error": {"code": 7}}`:                                       true,
		`{"errcode": 40001}`:                                           true,
		`{"errorMessage": "no"}`:                                       true,
		`{"failed": [{"id": 1}]}`:                                      true,
		`{"retry_after": 30}`:                                          true,
		`{"error_description": "no"}`:                                  true,
		`{"errmsg": "no"}`:                                             true,
		`{"failure_reason": "nsf"}`:                                    true,
		`{"retry_after_ms": 100}`:                                      true,
		`{"area_code": 415, "promo_code": "RETRY10"}`:                  false,
		`{"cancellable": true, "cancel_at_period_end": true}`:          false,
		`{"on_error": "skip", "max_errors": 5, "ignore_errors": true}`: false,
		`{"spec": {"failureThreshold": 3, "failedJobsHistoryLimit": 1}, "error_policy": "stop"}`: false,
		`{"timeout": true}`:                       true,
		`{"status": "rate_limited"}`:              true,
		`{"meta": {"http_status": 503}}`:          true,
		`{"code": -1}`:                            true,
		`{"msg": "Too Many Requests"}`:            true,
		`"Error: busy"`:                           true,
		`{"ok": true, "error": "an older one"}`:   false,
		`{"errors": [], "error_count": 0}`:        false,
		`{"status": "ok", "message": "no error"}`: false,
		`{"cancel_url": "https://a.test/cancel"}`: false,
		`{"error_url": "https://a.test/oops"}`:    false,
		`{"timeout": 30, "retry_count": 3}`:       false,
		`{"name": "Errol Flynn"}`:                 false,
		`{"message": "Invited Errol Flynn"}`:      false,
		`{"code": 482913}`:                        false,
		`{"label": {"about": "Something fails"}}`: false,
		`{"orders": [{"status": "cancelled"}]}`:   false,
		`{"message": "it failed"}`:                false, // which the call sent
		`null`:                                    false,
		`{`:                                       false,
	} {
		if got := verdict.MayHaveFailed("bank.pay", []byte(`{"memo": "it failed"}`), []byte(answer)); got != want {
			t.Errorf("%s: got %v", answer, got)
		}
	}
}

func TestFailureIn(t *testing.T) {
	for answer, want := range map[string]string{
		`{"ok": false, "error": "locked"}`:                        "ok",
		`{"ok": true, "status": "error"}`:                         "",
		`{"status": "error"}`:                                     "status",
		`{"result": "FAILED", "message": "no", "data": null}`:     "result",
		`{"status": "error", "error_description": "no"}`:          "status",
		`{"id": 7, "status": "failed"}`:                           "",
		`{"state": "failed"}`:                                     "",
		`{"To": "a", "ErrorCode": 406}`:                           "ErrorCode",
		`{"To": "a", "ErrorCode": 0}`:                             "",
		`{"errcode": "0", "errmsg": "ok"}`:                        "",
		`{"status": "error", "message": "no", "request_id": "a"}`: "status",
		`{"result": {"error": ""}}`:                               "",
		`{"ERRNO": -2}`:                                           "ERRNO",
		`{"errorCode": "INVALID_TOKEN"}`:                          "errorCode",
		`{"errorCode": "NO_ERROR"}`:                               "",
		`{"errorCode": "NONE"}`:                                   "",
		`{"errorCode": "0000"}`:                                   "",
		`{"error_code": 200}`:                                     "",
		`{"status": "ok", "error_code": 7}`:                       "",
		`{"sid": "a", "error_code": null}`:                        "",
	} {
		if got := verdict.FailureIn([]byte(`{"state": "failed"}`), []byte(answer)); got.Field != want {
			t.Errorf("%s: got %q, want %q", answer, got.Field, want)
		}
	}
}

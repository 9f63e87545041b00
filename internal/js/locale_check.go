package js

// CheckLocaleCall says why a call could only end as unsupported, or gives nil. name is a method
// such as "toLocaleDateString", or a constructor of Intl such as "NumberFormat"; for any other
// name the result is nil. locale is [Undefined] if absent. It, and any option, may be [Unknown].
func CheckLocaleCall(name string, locale Value, options map[string]Value) error {
	return nil
}

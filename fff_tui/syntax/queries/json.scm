((pair key: (_) @name) @key (#set! unquoted))

[(comment) (string)] @text

; With a level, a table keeps its keys even if a fault has them parsed line by line.
([(table [(bare_key) (dotted_key) (quoted_key)] @name) (table_array_element [(bare_key) (dotted_key) (quoted_key)] @name)] @key
  (#set! unquoted) (#set! level "1"))
((pair . (_) @name) @key (#set! unquoted))

[(comment) (string)] @text

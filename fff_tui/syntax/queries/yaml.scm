([(block_mapping_pair key: (flow_node [(plain_scalar) (single_quote_scalar) (double_quote_scalar)] @name))
  (flow_pair key: (flow_node [(plain_scalar) (single_quote_scalar) (double_quote_scalar)] @name))] @key
  (#set! unquoted))

[(comment) (block_scalar) (single_quote_scalar) (double_quote_scalar)] @text

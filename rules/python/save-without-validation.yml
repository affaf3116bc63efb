id: python-save-without-validation
language: python
condition: A form or serializer that was filled from the request is saved without being validated first.
note: Call `is_valid()` before `save()`.
severity: high
category: validation
rule:
  pattern: $FORM.save($$$)
  inside:
    stopBy: {kind: function_definition}
    follows:
      stopBy: end
      kind: expression_statement
      has:
        pattern: $FORM = $CLASS($$$)
        has:
          field: right
          regex: (?s)^[\w.]*(Form|FormSet|Serializer)\(.*\brequest\.(POST|data)\b
  not:
    inside:
      stopBy: {kind: function_definition}
      any:
        - {kind: if_statement, has: {field: condition, matches: validates}}
        - follows: {stopBy: end, matches: validates}
utils:
  validates:
    any:
      - matches: validation
      - has: {stopBy: end, matches: validation}
  validation:
    any:
      - pattern: $FORM.is_valid($$$)
      - pattern: $FORM.full_clean($$$)
      - pattern: $FORM.errors
examples:
  match:
    - |
      def create(request):
          form = OrderForm(request.POST)
          form.save()
    - |
      def create(request):
          form = OrderForm(request.POST)
          order = form.save()
          form.is_valid()
  no-match:
    - |
      def create(request):
          form = OrderForm(request.POST)
          if form.is_valid():
              form.save()
    - |
      def create(request):
          item = ItemSerializer(data=request.data)
          item.is_valid(raise_exception=True)
          item.save()
    - |
      def touch(order):
          order.save()

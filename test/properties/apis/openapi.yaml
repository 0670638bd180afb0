openapi: 3.0.3
info: { title: Orders, version: "1.10" }
servers:
  - url: https://{region}.example.com/v1
    variables: { region: { default: eu } }
security: [{ key: [] }]
paths:
  /orders/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: integer } }
    get:
      operationId: getOrder
      summary: Read an order
      parameters:
        - {
            name: expand,
            in: query,
            explode: false,
            schema: { type: array, items: { type: string, enum: [lines, buyer] } },
          }
      responses:
        "200":
          content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
  /orders:
    post:
      operationId: addOrder
      parameters:
        - { name: Idempotency-Key, in: header, schema: { type: string } }
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
components:
  schemas:
    Order:
      allOf:
        - required: [total]
          properties: { id: { readOnly: true }, total: { type: number, nullable: true } }
        - properties: { replaces: { $ref: "#/components/schemas/Order" } }

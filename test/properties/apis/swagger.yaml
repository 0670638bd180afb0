swagger: "2.0"
info: { title: Files, version: "2" }
host: files.example.com
basePath: /api
schemes: [https]
produces: [application/json]
paths:
  /files:
    get:
      parameters:
        - { name: tag, in: query, type: array, collectionFormat: multi, items: { type: string } }
    post:
      consumes: [multipart/form-data]
      parameters:
        - { name: content, in: formData, type: file, required: true }
        - { name: note, in: formData, type: string }
  /files/{name}:
    put:
      parameters:
        - { name: details, in: body, schema: { properties: { public: { type: boolean } } } }

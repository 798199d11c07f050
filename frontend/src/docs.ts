import "swagger-ui-dist/swagger-ui.css";
import "./docs.css";
import bundle from "swagger-ui-dist/swagger-ui-bundle.js?url";

declare const SwaggerUIBundle: (options: object) => void;

// Swagger UI is distributed as a bundle. Bundling it again would double the build time.
const script = Object.assign(document.createElement("script"), { src: bundle });
script.onload = () =>
  SwaggerUIBundle({
    url: "openapi.json",
    dom_id: "#docs",
    validatorUrl: null,
    // The documentation page must not be able to move the arm.
    supportedSubmitMethods: ["get"],
  });
document.head.append(script);

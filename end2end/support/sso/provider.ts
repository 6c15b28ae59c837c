import { generateKeyPairSync, randomUUID } from "node:crypto";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import Provider, { type Configuration } from "oidc-provider";
import { type Server, serve } from "../servers";

export type Person = { sub: string; groups: string[]; preferred_username?: string; email?: string };
export type IdentityProvider = Server & { people: Map<string, Person> };

export const CLIENT = { client_id: "nixie", client_secret: randomUUID() };

// The library's own pages load a font from another host.
const SIGN_IN_PAGE = `<!doctype html><title>Staff login</title><link rel="icon" href="data:,">
  <form method="post"><label>Subject <input name="sub"></label>
  <button>Continue</button> <button name="cancel">Cancel</button></form>`;

/** Some providers put a person's claims in the ID token, and others give them only at their userinfo endpoint. */
export async function startProvider(site: string, claimsIn: "token" | "userinfo"): Promise<IdentityProvider> {
  const people = new Map<string, Person>();
  let listener: RequestListener | undefined;
  // To a browser, localhost and 127.0.0.1 are two sites, so SameSite treats Nixie's cookies as it does in production.
  const server = await serve((request, response) => listener?.(request, response), "localhost");
  const provider = new Provider(server.url, configuration(site, people, claimsIn === "userinfo"));
  const endpoints = provider.callback();
  listener = (request, response) =>
    request.url?.startsWith("/interaction/") ? interact(provider, request, response) : endpoints(request, response);
  return { ...server, people };
}

function configuration(site: string, people: Map<string, Person>, conformIdTokenClaims: boolean): Configuration {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  return {
    clients: [{ ...CLIENT, redirect_uris: [`${site}/sso/callback`] }],
    pkce: { required: () => true },
    claims: { openid: ["sub"], profile: ["preferred_username"], email: ["email"], groups: ["groups"] },
    conformIdTokenClaims,
    findAccount: (_, accountId) => {
      const person = people.get(accountId);
      return person && { accountId, claims: () => person };
    },
    features: { devInteractions: { enabled: false } },
    renderError: (context, error) => {
      context.body = error;
    },
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: [randomUUID()] },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
  };
}

async function interact(provider: Provider, request: IncomingMessage, response: ServerResponse) {
  if (request.method === "GET") return response.writeHead(200, { "content-type": "text/html" }).end(SIGN_IN_PAGE);
  const form = new URLSearchParams(await text(request));
  if (form.has("cancel")) return provider.interactionFinished(request, response, { error: "access_denied" });

  const accountId = String(form.get("sub"));
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
  grant.addOIDCScope(String(params.scope));
  const consent = { grantId: await grant.save() };
  return provider.interactionFinished(request, response, { login: { accountId }, consent });
}

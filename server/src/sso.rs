//! OpenID Connect's code flow, with PKCE, state and nonce.

use std::{collections::BTreeMap, time::Duration};

use anyhow::{Context, Result};
use nixie_domain::Grant;
use nixie_engine::SsoIdentity;
use openidconnect::{
    AdditionalClaims, AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IdToken, IssuerUrl,
    Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope,
    TokenResponse, UserInfoClaims,
    core::{
        CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreGenderClaim,
        CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm, CoreProviderMetadata,
    },
};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

pub const CALLBACK: &str = "/sso/callback";
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Provider {
    pub issuer: IssuerUrl,
    pub client_id: String,
    pub client_secret: Option<SecretString>,
    pub site: Url,
    pub scopes: Vec<String>,
    pub name_claim: String,
    pub groups_claim: String,
    pub groups: BTreeMap<String, Vec<Grant>>,
}

/// What ties the provider's answer to the browser that asked.
#[derive(Serialize, Deserialize)]
pub struct Attempt {
    pub state: String,
    nonce: String,
    verifier: String,
}

#[derive(Debug, Serialize, Deserialize)]
struct OtherClaims {
    #[serde(flatten)]
    claims: Map<String, Value>,
}

impl AdditionalClaims for OtherClaims {}

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;
type Token = IdToken<
    OtherClaims,
    CoreGenderClaim,
    CoreJweContentEncryptionAlgorithm,
    CoreJwsSigningAlgorithm,
>;

impl Provider {
    /// Where to send the browser.
    pub async fn begin(&self) -> Result<(Url, Attempt)> {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (url, state, nonce) = self
            .client()
            .await?
            .authorize_url(
                CoreAuthenticationFlow::AuthorizationCode,
                CsrfToken::new_random,
                Nonce::new_random,
            )
            .add_scopes(
                self.scopes
                    .iter()
                    .filter(|&scope| scope != "openid")
                    .cloned()
                    .map(Scope::new),
            )
            .set_pkce_challenge(challenge)
            .url();
        Ok((
            url,
            Attempt {
                state: state.into_secret(),
                nonce: nonce.secret().clone(),
                verifier: verifier.into_secret(),
            },
        ))
    }

    pub async fn finish(&self, attempt: Attempt, code: String) -> Result<SsoIdentity> {
        let client = self.client().await?;
        let exchange = client
            .exchange_code(AuthorizationCode::new(code))?
            .set_pkce_verifier(PkceCodeVerifier::new(attempt.verifier));
        let tokens = exchange.request_async(&call).await?;
        let token: Token = tokens
            .id_token()
            .context("the provider gave no ID token")?
            .to_string()
            .parse()?;
        let asymmetric = {
            use CoreJwsSigningAlgorithm::*;
            [
                RsaSsaPkcs1V15Sha256,
                RsaSsaPkcs1V15Sha384,
                RsaSsaPkcs1V15Sha512,
                RsaSsaPssSha256,
                EcdsaP256Sha256,
                EcdsaP384Sha384,
                EdDsa,
            ]
        };
        let verified = token.into_claims(
            &client.id_token_verifier().set_allowed_algs(asymmetric),
            &Nonce::new(attempt.nonce),
        )?;

        let mut claims = vec![serde_json::to_value(&verified)?];
        // Some providers keep all but the subject out of the ID token.
        let needs_more =
            claims[0][&self.groups_claim].is_null() || claims[0][&self.name_claim].is_null();
        let may_have_address = claims[0]["email_verified"].is_null()
            && self.scopes.iter().any(|scope| scope == "email");
        if (needs_more || may_have_address)
            && let Ok(request) = client.user_info(
                tokens.access_token().clone(),
                Some(verified.subject().clone()),
            )
        {
            let more: Result<UserInfoClaims<OtherClaims, CoreGenderClaim>, _> =
                request.request_async(&call).await;
            // Nobody is kept out for want of an address.
            if needs_more || more.is_ok() {
                claims.push(serde_json::to_value(more?)?);
            }
        }
        Ok(self.identity(verified.subject(), &claims))
    }

    fn identity(&self, subject: &str, claims: &[Value]) -> SsoIdentity {
        let claim = |name: &str| {
            claims
                .iter()
                .find_map(|claims| claims.get(name).filter(|value| !value.is_null()))
        };
        let groups = claim(&self.groups_claim).map_or(&[][..], |groups| {
            groups
                .as_array()
                .map_or(std::slice::from_ref(groups), Vec::as_slice)
        });
        let roles = groups
            .iter()
            .filter_map(|group| self.groups.get(group.as_str()?));
        let name = [&self.name_claim, "email"]
            .into_iter()
            .filter_map(|name| claim(name)?.as_str())
            .find(|name| !name.is_empty());
        SsoIdentity {
            issuer: self.issuer.to_string(),
            subject: subject.into(),
            name: name.unwrap_or(subject).into(),
            email: verified_address(claims),
            roles: roles.flatten().cloned().collect(),
        }
    }

    /// Discovered for each sign-in, so that new keys are seen and a provider that is down stops nothing else.
    async fn client(&self) -> Result<Client> {
        let metadata = CoreProviderMetadata::discover_async(self.issuer.clone(), &call).await?;
        let takes_basic = metadata
            .token_endpoint_auth_methods_supported()
            .is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let secret = self
            .client_secret
            .as_ref()
            .map(|secret| ClientSecret::new(secret.expose_secret().into()));
        Ok(CoreClient::from_provider_metadata(
            metadata,
            ClientId::new(self.client_id.clone()),
            secret,
        )
        .set_auth_type(if takes_basic {
            AuthType::BasicAuth
        } else {
            AuthType::RequestBody
        })
        .set_redirect_uri(RedirectUrl::from_url(self.site.join(CALLBACK)?)))
    }
}

/// The address and the word that it is verified must come from the same answer.
fn verified_address(claims: &[Value]) -> Option<String> {
    let mut verified = claims.iter().filter(|said| said["email_verified"] == true);
    verified.find_map(|said| said["email"].as_str().map(String::from))
}

async fn call(request: HttpRequest) -> reqwest::Result<HttpResponse> {
    let client = reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .timeout(REQUEST_TIMEOUT)
        .build()?;
    let answer = client.execute(request.try_into()?).await?;
    let mut response = HttpResponse::default();
    (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
    *response.body_mut() = answer.bytes().await?.into();
    Ok(response)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_address_counts_only_where_the_provider_says_that_it_is_verified() {
        let unverified = json!({ "email": "a@example.com" });
        for (more, expected) in [
            (json!({ "email_verified": true }), None),
            (
                json!({ "email": "b@example.com", "email_verified": false }),
                None,
            ),
            (
                json!({ "email": "b@example.com", "email_verified": true }),
                Some("b@example.com"),
            ),
        ] {
            let found = verified_address(&[unverified.clone(), more]);
            assert_eq!(found.as_deref(), expected);
        }
    }
}

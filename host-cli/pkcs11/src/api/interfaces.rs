//! The lists of functions, and the three exported functions that lead to them.

use std::ffi::CStr;

use cryptoki_sys::*;

use super::general::*;
use super::guard;
use super::keys::*;
use super::objects::*;
use super::pointers::{Out, read, write_list};
use super::sessions::*;
use super::signatures::*;
use super::unsupported::refuse;

const NAME: &CStr = c"PKCS 11";

macro_rules! function_list {
    (implemented { $($implemented:ident)+ } $($code:ident { $($refused:ident)+ })+) => {
        const fn function_list(major: u8, minor: u8) -> CK_FUNCTION_LIST_3_2 {
            CK_FUNCTION_LIST_3_2 {
                version: CK_VERSION { major, minor },
                $($implemented: Some($implemented),)+
                $($($refused: refuse::<$code, _>(),)+)+
            }
        }
    };
}

function_list! {
    implemented {
        C_Initialize C_Finalize C_GetInfo C_GetFunctionList C_GetSlotList C_GetSlotInfo
        C_GetTokenInfo C_GetMechanismList C_GetMechanismInfo C_OpenSession C_CloseSession
        C_CloseAllSessions C_GetSessionInfo C_Login C_Logout C_DestroyObject C_GetAttributeValue
        C_FindObjectsInit C_FindObjects C_FindObjectsFinal C_SignInit C_Sign C_SignUpdate
        C_SignFinal C_VerifyInit C_Verify C_VerifyUpdate C_VerifyFinal C_GenerateKeyPair
        C_GetInterfaceList C_GetInterface C_LoginUser C_SessionCancel C_EncapsulateKey
        C_DecapsulateKey C_VerifySignatureInit C_VerifySignature C_VerifySignatureUpdate
        C_VerifySignatureFinal
    }
    CKR_RANDOM_NO_RNG { C_SeedRandom C_GenerateRandom }
    CKR_FUNCTION_NOT_PARALLEL { C_GetFunctionStatus C_CancelFunction }
    CKR_FUNCTION_NOT_SUPPORTED {
        C_InitToken C_InitPIN C_SetPIN C_GetOperationState C_SetOperationState C_CreateObject
        C_CopyObject C_GetObjectSize C_SetAttributeValue C_EncryptInit C_Encrypt C_EncryptUpdate
        C_EncryptFinal C_DecryptInit C_Decrypt C_DecryptUpdate C_DecryptFinal C_DigestInit C_Digest
        C_DigestUpdate C_DigestKey C_DigestFinal C_SignRecoverInit C_SignRecover C_VerifyRecoverInit
        C_VerifyRecover C_DigestEncryptUpdate C_DecryptDigestUpdate C_SignEncryptUpdate
        C_DecryptVerifyUpdate C_GenerateKey C_WrapKey C_UnwrapKey C_DeriveKey C_WaitForSlotEvent
        C_MessageEncryptInit C_EncryptMessage C_EncryptMessageBegin C_EncryptMessageNext
        C_MessageEncryptFinal C_MessageDecryptInit C_DecryptMessage C_DecryptMessageBegin
        C_DecryptMessageNext C_MessageDecryptFinal C_MessageSignInit C_SignMessage
        C_SignMessageBegin C_SignMessageNext C_MessageSignFinal C_MessageVerifyInit C_VerifyMessage
        C_VerifyMessageBegin C_VerifyMessageNext C_MessageVerifyFinal C_GetSessionValidationFlags
        C_AsyncComplete C_AsyncGetID C_AsyncJoin C_WrapKeyAuthenticated C_UnwrapKeyAuthenticated
    }
}

/// Each version's list begins with the one before it, so the newest layout serves for all.
static LISTS: [CK_FUNCTION_LIST_3_2; 4] = [
    function_list(3, 2),
    function_list(3, 1),
    function_list(3, 0),
    function_list(2, 40),
];

struct Interfaces([CK_INTERFACE; 4]);

// SAFETY: they point to statics, which nobody writes to.
unsafe impl Sync for Interfaces {}

/// The first is the default.
static INTERFACES: Interfaces =
    Interfaces([interface(0), interface(1), interface(2), interface(3)]);

const fn interface(index: usize) -> CK_INTERFACE {
    CK_INTERFACE {
        pInterfaceName: NAME.as_ptr().cast_mut().cast(),
        pFunctionList: (&raw const LISTS[index]).cast_mut().cast(),
        flags: 0,
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn C_GetFunctionList(list: *mut *mut CK_FUNCTION_LIST) -> CK_RV {
    let [.., oldest] = &INTERFACES.0;
    guard(|| Out::new(list)?.set(oldest.pFunctionList.cast()))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn C_GetInterfaceList(list: *mut CK_INTERFACE, count: *mut CK_ULONG) -> CK_RV {
    guard(|| write_list(list, count, &INTERFACES.0))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn C_GetInterface(
    name: *mut CK_UTF8CHAR,
    version: *mut CK_VERSION,
    interface: *mut *mut CK_INTERFACE,
    flags: CK_FLAGS,
) -> CK_RV {
    guard(|| {
        let numbers = |version: CK_VERSION| (version.major, version.minor);
        let wanted = read(version).ok().map(numbers);
        let is_ours = flags == 0 && (name.is_null() || CStr::from_ptr(name.cast()) == NAME);
        let index = LISTS
            .iter()
            .position(|list| is_ours && wanted.is_none_or(|it| it == numbers(list.version)))
            .ok_or(CKR_ARGUMENTS_BAD)?;
        Out::new(interface)?.set((&raw const INTERFACES.0[index]).cast_mut())
    })
}

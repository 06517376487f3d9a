//! What only a C program can ask: short buffers, null pointers and particular versions.

use std::ptr::{null_mut, without_provenance_mut};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use cryptoki_sys::*;

use crate::fixture::{Fixture, module_path, private_key};

/// The fixture keeps the module loaded.
fn exports(_: &Fixture) -> Pkcs11 {
    // SAFETY: loading the module runs no code of ours.
    unsafe { Pkcs11::new(module_path()) }.unwrap()
}

fn functions(token: &Fixture) -> CK_FUNCTION_LIST_3_2 {
    let mut interface = null_mut();
    // SAFETY: the default interface is that of version 3.2.
    unsafe {
        let result = exports(token).C_GetInterface(null_mut(), null_mut(), &mut interface, 0);
        assert_eq!(result, CKR_OK);
        *(*interface).pFunctionList.cast()
    }
}

/// Asserts what a function of the list returns.
macro_rules! returns {
    ($expected:expr, $list:ident.$function:ident($($argument:expr),*)) => {{
        let function = $list.$function.unwrap();
        // SAFETY: every test passes pointers that are valid, or that the module must refuse unread.
        let result = unsafe { function($($argument),*) };
        assert_eq!(result, $expected, stringify!($function));
    }};
}

#[test]
fn each_version_of_the_interface_is_found_by_its_number() {
    let token = Fixture::new(&[]);
    let exports = exports(&token);
    let version_of = |name: &std::ffi::CStr, major, minor| {
        let (name, mut found) = (name.as_ptr().cast_mut().cast(), null_mut());
        // SAFETY: the pointers are valid, and every list begins with its version.
        unsafe {
            let result =
                exports.C_GetInterface(name, &mut CK_VERSION { major, minor }, &mut found, 0);
            let version = (result == CKR_OK).then(|| *(*found).pFunctionList.cast::<CK_VERSION>());
            version.map(|version| (version.major, version.minor))
        }
    };
    for (major, minor) in [(2, 40), (3, 0), (3, 1), (3, 2)] {
        assert_eq!(version_of(c"PKCS 11", major, minor), Some((major, minor)));
    }
    assert_eq!(version_of(c"PKCS 11", 3, 3), None);
    assert_eq!(version_of(c"Vendor", 3, 2), None);
}

#[test]
fn initialising_follows_the_standard() {
    let token = Fixture::new(&[]);
    let c = functions(&token);
    returns!(CKR_CRYPTOKI_ALREADY_INITIALIZED, c.C_Initialize(null_mut()));
    returns!(CKR_ARGUMENTS_BAD, c.C_Finalize(without_provenance_mut(1)));
    returns!(CKR_OK, c.C_Finalize(null_mut()));
    returns!(CKR_CRYPTOKI_NOT_INITIALIZED, c.C_Logout(1));
    returns!(CKR_CRYPTOKI_NOT_INITIALIZED, c.C_DigestKey(1, 1));

    extern "C" fn create(_: *mut CK_VOID_PTR) -> CK_RV {
        CKR_GENERAL_ERROR
    }
    extern "C" fn with_mutex(_: CK_VOID_PTR) -> CK_RV {
        CKR_GENERAL_ERROR
    }
    let mut given = CK_C_INITIALIZE_ARGS {
        CreateMutex: Some(create),
        DestroyMutex: Some(with_mutex),
        LockMutex: Some(with_mutex),
        ..Default::default()
    };
    returns!(CKR_ARGUMENTS_BAD, c.C_Initialize((&raw mut given).cast()));
    given.UnlockMutex = Some(with_mutex);
    returns!(CKR_CANT_LOCK, c.C_Initialize((&raw mut given).cast()));
    given.flags = CKF_OS_LOCKING_OK | CKF_LIBRARY_CANT_CREATE_OS_THREADS;
    returns!(CKR_OK, c.C_Initialize((&raw mut given).cast()));
    let _session = token.logged_in();
    // With no thread to give it back later, the token is free at once.
    token.sandbox.run("--wait 0 keys").succeeds();
}

#[test]
fn a_short_buffer_keeps_the_operation_and_any_other_error_ends_it() {
    let token = Fixture::new(&["keygen key --alg ml-dsa-44"]);
    let (c, session) = (functions(&token), token.logged_in());
    let (key, session) = (private_key(&session, "key").handle(), session.handle());
    let mut mechanism = CK_MECHANISM {
        mechanism: CKM_ML_DSA,
        ..Default::default()
    };
    let (mut buffer, mut length) = ([0xee; 2421], 2419);
    let buffer_start = buffer.as_mut_ptr();
    returns!(CKR_OK, c.C_SignInit(session, &mut mechanism, key));
    returns!(
        CKR_BUFFER_TOO_SMALL,
        c.C_Sign(session, null_mut(), 0, buffer_start, &mut length)
    );
    assert_eq!(length, 2420);
    returns!(
        CKR_OK,
        c.C_Sign(session, null_mut(), 0, buffer_start, &mut length)
    );
    assert!(buffer[..2420] != [0xee; 2420] && buffer[2420] == 0xee);

    let endings: [&dyn Fn(); 5] = [
        &|| returns!(CKR_ARGUMENTS_BAD, c.C_SignUpdate(session, null_mut(), 1)),
        &|| {
            returns!(
                CKR_ARGUMENTS_BAD,
                c.C_SignFinal(session, buffer_start, null_mut())
            )
        },
        &|| returns!(CKR_OK, c.C_SignInit(session, null_mut(), 0)),
        &|| returns!(CKR_OK, c.C_SessionCancel(session, CKF_SIGN)),
        &|| {
            returns!(CKR_OK, c.C_SignUpdate(session, null_mut(), 0));
            returns!(
                CKR_OPERATION_ACTIVE,
                c.C_Sign(session, null_mut(), 0, buffer_start, &mut 2420)
            );
        },
    ];
    for end in endings {
        returns!(CKR_OK, c.C_SignInit(session, &mut mechanism, key));
        end();
        returns!(
            CKR_OPERATION_NOT_INITIALIZED,
            c.C_SignUpdate(session, null_mut(), 0)
        );
    }
}

#[test]
fn every_attribute_is_answered_even_after_one_that_fails() {
    let token = Fixture::new(&["keygen key"]);
    let (c, session) = (functions(&token), token.logged_in());
    let key = private_key(&session, "key").handle();
    let mut label = [0u8; 8];
    let label_start = label.as_mut_ptr().cast();
    let mut template = [
        (CKA_VALUE, null_mut(), 0),
        (CKA_MODULUS, null_mut(), 0),
        (CKA_ID, label_start, 2),
        (CKA_ID, null_mut(), 0),
        (CKA_LABEL, label_start, 8),
    ]
    .map(|(kind, value, length)| CK_ATTRIBUTE {
        type_: kind,
        pValue: value,
        ulValueLen: length,
    });
    returns!(
        CKR_ATTRIBUTE_SENSITIVE,
        c.C_GetAttributeValue(session.handle(), key, template.as_mut_ptr(), 5)
    );
    let none = CK_UNAVAILABLE_INFORMATION;
    assert_eq!(
        template.map(|attribute| attribute.ulValueLen),
        [none, none, none, 3, 3]
    );
    assert_eq!(&label, b"key\0\0\0\0\0");
}

#[test]
fn what_is_null_unknown_or_not_offered_gets_the_standards_error() {
    let token = Fixture::new(&[]);
    let (c, session) = (functions(&token), token.session());
    let (session, pin) = (session.handle(), c"123456".as_ptr().cast_mut().cast());
    returns!(CKR_ARGUMENTS_BAD, c.C_GetInfo(null_mut()));
    returns!(
        CKR_ARGUMENTS_BAD,
        c.C_GetSlotList(CK_FALSE, null_mut(), null_mut())
    );
    returns!(CKR_ARGUMENTS_BAD, c.C_GetTokenInfo(0, null_mut()));
    returns!(
        CKR_ARGUMENTS_BAD,
        c.C_Login(session, CKU_USER, null_mut(), 0)
    );
    returns!(
        CKR_ARGUMENTS_BAD,
        c.C_Login(session, CKU_USER, pin, CK_ULONG::MAX)
    );
    returns!(
        CKR_ARGUMENTS_BAD,
        c.C_FindObjectsInit(session, null_mut(), 1)
    );
    returns!(CKR_SLOT_ID_INVALID, c.C_CloseAllSessions(1));
    returns!(
        CKR_SESSION_HANDLE_INVALID,
        c.C_CloseSession(CK_INVALID_HANDLE)
    );
    returns!(
        CKR_OBJECT_HANDLE_INVALID,
        c.C_DestroyObject(session, CK_INVALID_HANDLE)
    );
    returns!(CKR_USER_TYPE_INVALID, c.C_Login(session, CKU_SO, pin, 6));
    returns!(
        CKR_SESSION_PARALLEL_NOT_SUPPORTED,
        c.C_OpenSession(0, 0, null_mut(), None, &mut 0)
    );
    returns!(
        CKR_FUNCTION_NOT_SUPPORTED,
        c.C_DigestInit(session, null_mut())
    );
    returns!(CKR_FUNCTION_NOT_PARALLEL, c.C_CancelFunction(session));
    returns!(
        CKR_RANDOM_NO_RNG,
        c.C_GenerateRandom(session, null_mut(), 0)
    );
}

#[cfg(unix)]
#[test]
fn a_child_can_call_whatever_another_thread_was_doing_at_the_fork() {
    let token = Fixture::new(&[]);
    let get_info = functions(&token).C_GetInfo.unwrap();
    // SAFETY: the pointer is valid.
    let call = || unsafe { get_info(&mut CK_INFO::default()) };
    // SAFETY: the child neither allocates nor returns, and the alarm ends it if it hangs.
    let child_succeeds = || unsafe {
        let (child, mut status) = (libc::fork(), 0);
        if child == 0 {
            libc::alarm(10);
            libc::_exit((call() != CKR_CRYPTOKI_NOT_INITIALIZED).into());
        }
        libc::waitpid(child, &mut status, 0) == child && status == 0
    };
    let is_over = AtomicBool::new(false);
    let all_succeed = thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) && call() == CKR_OK {
                std::hint::spin_loop()
            }
        });
        let all_succeed = (0..100).all(|_| child_succeeds());
        is_over.store(true, Ordering::Relaxed);
        all_succeed
    });
    assert!(all_succeed);
}
